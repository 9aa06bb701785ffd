#include "calibrator.h"

#include <algorithm>

#include "evaluation/scoring.h"
#include "examination.h"
#include "head/search.h"
#include "parallel.h"
#include "suppression.h"
#include "views/views.h"

namespace fctf {
namespace {

constexpr std::size_t kViewsPerScene = 4;

// Portraits alone hold too little background to show how often a camera's frame raises a false alarm.
Scene sceneFor(const Scene& source, const Collection& unseen, Random& random) {
    const bool pasted = !source.cats.empty() && !unseen.catFree.empty() && random.chance(0.5);
    Scene view = viewOfScene(source, random);
    return pasted ? pasteOffCentre(view, *random.among(unseen.catFree), 8, random) : view;
}

std::vector<Outcome> outcomesIn(const Scene& scene, const Hierarchy& hierarchy, const RadiusRange& radii) {
    thread_local Pyramid pyramid;
    pyramid.build(scene.view());
    std::vector<Cat> alarms;
    std::vector<Calibration::Inputs> inputs;
    const std::vector<HeadCluster> clusters =
        findHeads(hierarchy.head, pyramid, tilesFor(hierarchy.head.lattice, pyramid.width(), pyramid.height(), radii));
    for (const Candidate& head : examine(hierarchy, pyramid, clusters)) {
        const Belly belly = hierarchy.belly.find(pyramid, head.head);
        alarms.push_back({head.head, belly.centre, head.latest});
        inputs.push_back(hierarchy.calibration.inputsOf(head, belly.evidence));
    }
    std::vector<Outcome> outcomes;
    for (const Match& match : matchAlarms(suppress(alarms), scene.cats, Criterion::Head)) {
        outcomes.push_back({inputs[std::ranges::find(alarms, match.alarm) - alarms.begin()], match.cat.has_value()});
    }
    return outcomes;
}

} // namespace

Calibration::Inputs fitWeights(std::span<const Outcome> outcomes) {
    constexpr int kSize = Calibration::kInputs;
    using Vector = cv::Vec<double, kSize>;
    using Matrix = cv::Matx<double, kSize, kSize>;
    constexpr double kPull = 0.1;
    // Newton's method, with half steps so that it cannot overshoot where the classes hardly overlap.
    Vector weights;
    for (int iteration = 0; iteration < 80; ++iteration) {
        Vector gradient = kPull * weights;
        Matrix hessian = kPull * Matrix::eye();
        for (const Outcome& outcome : outcomes) {
            const Vector inputs(outcome.inputs.data());
            const double probability = sigmoid(weights.dot(inputs));
            gradient += (probability - (outcome.isCat ? 1 : 0)) * inputs;
            hessian += probability * (1 - probability) * (inputs * inputs.t());
        }
        weights -= 0.5 * hessian.solve(gradient, cv::DECOMP_CHOLESKY);
    }
    Calibration::Inputs result{};
    std::copy_n(weights.val, kSize, result.begin());
    return result;
}

Calibration calibrate(ModelData model, const Collection& unseen, const Recipe& recipe, Seed seed) {
    constexpr std::size_t kFewestViews = 400;
    Calibration calibration = model.calibration = {.maxEvidence = recipe.belly.maxEvidence};
    const Hierarchy hierarchy(std::move(model));
    std::vector<std::vector<Outcome>> byView(std::max(kViewsPerScene * unseen.scenes.size(), kFewestViews));
    std::atomic<std::size_t> cats = 0;
    parallelFor(byView.size(), [&](std::size_t i) {
        Random random(seed / i);
        const Scene scene = sceneFor(*unseen.scenes[i % unseen.scenes.size()], unseen, random);
        byView[i] = outcomesIn(scene, hierarchy, {recipe.head.smallestRadius});
        cats += std::ranges::count_if(scene.cats, [&](const Label& cat) {
            return !cat.ignore && !(squareAround(cat.head, 0.1) & scene.bounds()).empty();
        });
    });
    const std::vector<Outcome> outcomes = joined(std::move(byView));
    calibration.weights = fitWeights(outcomes);
    std::vector<double> found;
    for (const Outcome& outcome : outcomes) {
        if (outcome.isCat) {
            found.push_back(calibration.logOdds(outcome.inputs));
        }
    }
    if (recipe.truePositiveRate > 0 && !found.empty()) {
        std::ranges::sort(found, std::greater());
        const auto wanted = static_cast<std::size_t>(recipe.truePositiveRate * static_cast<double>(cats));
        calibration.weights[0] -= found[std::min(wanted, found.size() - 1)];
    }
    return calibration;
}

} // namespace fctf
