#include "calibrator.h"

#include <algorithm>
#include <numeric>

#include "belly/belly_level.h"
#include "body/body_level.h"
#include "cat_search.h"
#include "evaluation/scoring.h"
#include "parallel.h"
#include "sigmoid.h"
#include "suppression.h"
#include "views/views.h"

namespace fctf {
namespace {

constexpr std::size_t kViewsPerScene = 4;

/// What the search makes of one view, whatever the calibration.
struct Trial {
    cv::Size size;
    std::vector<Label> cats;
    std::vector<Candidate> candidates;
};

// Which candidates are left after suppression depends on their scores, and so on the calibration.
std::vector<Outcome> outcomesOf(const std::vector<Trial>& trials, Criterion criterion, const Calibration* calibration) {
    std::vector<Outcome> outcomes;
    for (const auto& [size, cats, candidates] : trials) {
        std::vector<Cat> alarms;
        for (const Candidate& candidate : candidates) {
            Cat& alarm = alarms.emplace_back(
                catOf(candidate, calibration != nullptr ? *calibration : Calibration(), size.width, size.height));
            alarm.score = calibration != nullptr ? alarm.score : candidate.pose.score;
        }
        for (const Match& match : matchAlarms(suppress(alarms), cats, criterion)) {
            outcomes.push_back(
                {candidates[std::ranges::find(alarms, match.alarm) - alarms.begin()], match.cat.has_value()});
        }
    }
    return outcomes;
}

std::vector<Calibration::Term> termsFor(const std::vector<Outcome>& outcomes, const Recipe& recipe) {
    std::map<std::string_view, double> limits;
    for (const Outcome& outcome : outcomes) {
        for (const Evidence::Clue& clue : outcome.candidate.evidence.clues()) {
            limits[clue.name] =
                clue.name == kBellySection.tag ? recipe.belly.maxEvidence : clue.limit.value_or(Calibration::kNoLimit);
        }
    }
    std::vector<Calibration::Term> terms;
    terms.reserve(limits.size());
    for (const auto& [name, limit] : limits) {
        terms.push_back({std::string(name), 0, limit});
    }
    return terms;
}

} // namespace

void fitWeights(std::span<const Outcome> outcomes, Calibration& calibration) {
    constexpr double kPull = 0.1;
    const int size = static_cast<int>(calibration.terms.size()) + 1;
    cv::Mat_<double> inputs(static_cast<int>(outcomes.size()), size, 1.0);
    for (int row = 0; row < inputs.rows; ++row) {
        for (int term = 1; term < size; ++term) {
            inputs(row, term) = calibration.terms[term - 1].valueIn(outcomes[row].candidate.evidence);
        }
    }
    // Newton's method, with half steps so that it cannot overshoot where the classes hardly overlap.
    cv::Mat_<double> weights(size, 1, 0.0);
    for (int iteration = 0; iteration < 80; ++iteration) {
        cv::Mat_<double> gradient(kPull * weights);
        cv::Mat_<double> hessian(kPull * cv::Mat_<double>::eye(size, size));
        for (int row = 0; row < inputs.rows; ++row) {
            const double* clues = inputs[row];
            const double probability = sigmoid(std::inner_product(clues, clues + size, weights[0], 0.0));
            for (int i = 0; i < size; ++i) {
                gradient(i) += (probability - (outcomes[row].isCat ? 1 : 0)) * clues[i];
                for (int j = 0; j < size; ++j) {
                    hessian(i, j) += probability * (1 - probability) * clues[i] * clues[j];
                }
            }
        }
        weights -= 0.5 * (hessian.inv(cv::DECOMP_CHOLESKY) * gradient);
    }
    calibration.constant = weights(0);
    for (int term = 1; term < size; ++term) {
        calibration.terms[term - 1].weight = weights(term);
    }
}

Calibration calibrate(const ModelData& model, const Collection& unseen, const Recipe& recipe, Seed seed) {
    constexpr std::size_t kFewestViews = 400;
    const Hierarchy hierarchy(model);
    const bool byBody = model.has(kBodySection.tag);
    const Criterion criterion = byBody ? Criterion::Presence : Criterion::Head;
    const RadiusRange radii{byBody ? 0 : recipe.head.smallestRadius};
    std::vector<Trial> trials(std::max(kViewsPerScene * unseen.scenes.size(), kFewestViews));
    std::atomic<std::size_t> cats = 0;
    parallelFor(trials.size(), [&](std::size_t i) {
        Random random(seed / i);
        const Scene scene = viewAsByCamera(*unseen.scenes[i % unseen.scenes.size()], unseen, random);
        thread_local Pyramid pyramid;
        pyramid.build(scene.view());
        trials[i] = {scene.grey.size(), scene.cats, findCandidates(hierarchy, {pyramid, radii})};
        cats += std::ranges::count_if(scene.cats, [&](const Label& cat) {
            return !cat.ignore && (byBody || !(squareAround(cat.head, 0.1) & scene.bounds()).empty());
        });
    });
    std::vector<Outcome> outcomes = outcomesOf(trials, criterion, nullptr);
    Calibration calibration{.terms = termsFor(outcomes, recipe)};
    fitWeights(outcomes, calibration);
    outcomes = outcomesOf(trials, criterion, &calibration);
    fitWeights(outcomes, calibration);
    calibration.constant += byBody ? std::log(recipe.bodySvm.odds) : 0;
    std::vector<double> found;
    for (const Outcome& outcome : outcomes) {
        if (outcome.isCat) {
            found.push_back(calibration.logOdds(outcome.candidate));
        }
    }
    if (recipe.truePositiveRate > 0 && !found.empty()) {
        std::ranges::sort(found, std::greater());
        const auto wanted = static_cast<std::size_t>(recipe.truePositiveRate * static_cast<double>(cats));
        calibration.constant -= found[std::min(wanted, found.size() - 1)];
    }
    return calibration;
}

} // namespace fctf
