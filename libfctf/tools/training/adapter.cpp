#include "adapter.h"

#include <algorithm>

#include <fctf/detector.h>

#include "cat_search.h"
#include "evaluation/scoring.h"
#include "geometry.h"
#include "head/head_level.h"
#include "judges/decoys.h"
#include "judges/head_network.h"
#include "levels/false_heads.h"
#include "levels/network_trainer.h"
#include "parallel.h"

namespace fctf {
namespace {

// Other frames of the scene will raise alarms that these only nearly do, so every bound is this many nats lower.
constexpr int kSlack = 1;
// A second search starts from this share of the usual smallest head.
constexpr double kSmaller = 0.7;
// A decoy that is this near to one already kept adds nothing.
constexpr double kRepeat = Decoys::kSame / 2;

struct Alarm {
    double score = 0;
    Descriptor descriptor{};
    /// Whether it lies on a labelled cat.
    bool onCat = false;
};

// A label that has only a head says nothing of the body, so a body is that cat's if it reaches the head.
bool isOn(const Label& cat, const Candidate& found) {
    const Cat& pose = found.pose;
    return (cat.body && contains(*cat.body, anchorOf(pose))) ||
           (cat.hasHead() && (nested(cat.head, pose.head) ||
                              (found.hasBody() && touch(pose.body, boxAround(cat.head.centre, cat.head.radius)))));
}

std::vector<Alarm> alarmsIn(const Scene& scene, const Hierarchy& hierarchy) {
    Pyramid pyramid;
    pyramid.build(scene.view());
    const double usual = radiiIn(boxOfSize(pyramid.width(), pyramid.height()), {}).smallest;
    std::vector<Alarm> alarms;
    for (const double smallest : {0.0, kSmaller * usual}) {
        for (const Candidate& found :
             findCandidates(hierarchy, {.picture = pyramid, .radii = {smallest}, .slack = kSlack})) {
            const Cat& pose = found.pose;
            const bool onCat = std::ranges::any_of(scene.cats, [&](const Label& cat) { return isOn(cat, found); });
            const double score = hierarchy.calibration.logOdds(found);
            if (pose.headSeen) {
                alarms.push_back({score, descriptorOf(pyramid, pose.head), onCat});
            }
            if (found.hasBody()) {
                alarms.push_back({score, descriptorOf(pyramid, circleOf(pose.body)), onCat});
            }
        }
    }
    return alarms;
}

// Highest score first, as if there were no decoys.
std::vector<Alarm> alarmsIn(const Originals& pictures, ModelData model) {
    // What only completes a pose would cost time, and might move it from where the decoys are compared.
    model.sections.erase(kDecoysSection.tag);
    Hierarchy lenient(model);
    std::erase_if(lenient.judges, [](const Judge* judge) { return judge->turn() == Judge::Turn::Completing; });
    std::vector<std::vector<Alarm>> byPicture(pictures.count);
    parallelFor(pictures.count, [&](std::size_t i) { byPicture[i] = alarmsIn(pictures.read(i), lenient); });
    std::vector<Alarm> alarms = joined(std::move(byPicture));
    std::ranges::stable_sort(alarms, std::greater(), &Alarm::score);
    return alarms;
}

bool isNear(const Descriptor& a, const Descriptor& b, double distance) {
    int squares = 0;
    for (int i = 0; i < kHogSize; ++i) {
        const auto gap = static_cast<std::int16_t>(a[i] - b[i]);
        squares += gap * gap;
    }
    return squares < distance * distance;
}

// What the model nearly takes for a cat in the pictures, and then its earlier decoys. None hides a labelled cat.
std::vector<Descriptor> mineDecoys(const ModelData& model, const Originals& pictures) {
    std::vector<Alarm> alarms = alarmsIn(pictures, model);
    const std::span cats(
        std::stable_partition(alarms.begin(), alarms.end(), [](const Alarm& alarm) { return !alarm.onCat; }),
        alarms.end());
    std::vector<Descriptor> decoys;
    const auto offer = [&](const Descriptor& decoy, std::size_t room) {
        const auto repeats = [&](const Descriptor& kept) { return isNear(kept, decoy, kRepeat); };
        const auto hides = [&](const Alarm& cat) { return isNear(cat.descriptor, decoy, Decoys::kDifferent); };
        if (decoys.size() < room && std::ranges::none_of(decoys, repeats) && std::ranges::none_of(cats, hides)) {
            decoys.push_back(decoy);
        }
    };
    for (const Alarm& alarm : std::span(alarms).first(alarms.size() - cats.size())) {
        offer(alarm.descriptor, kMaxDecoys / 2);
    }
    for (const Descriptor& decoy : model.get(kDecoysSection).descriptors) {
        offer(decoy, kMaxDecoys);
    }
    return decoys;
}

enum class Branch { Screen, Network };

// More steps on few cats would only bend the networks to those, at the cost of all others.
constexpr std::size_t kStepsPerCat = 2;

std::string resultOn(const Originals& pictures, const ModelData& data) {
    const Model model(std::make_shared<Hierarchy>(data));
    std::vector<ScoredPicture> scored(pictures.count);
    parallelFor(pictures.count, [&](std::size_t i) {
        const Scene scene = pictures.read(i);
        scored[i] = {scene.cats, Detector(model, {.threads = 1}).detect(scene.view())};
    });
    const bool allHeads = std::ranges::all_of(
        scored, [](const ScoredPicture& picture) { return std::ranges::all_of(picture.cats, &Label::hasHead); });
    const Evaluation result = evaluate(scored, allHeads ? Criterion::Head : Criterion::Presence);
    const std::string found =
        cv::format("cats found: %.0f of %zu; ", result.recall * static_cast<double>(result.cats), result.cats);
    return (result.cats > 0 ? found : "") +
           cv::format("false alarms: %.0f", result.falseAlarms * static_cast<double>(result.pictures));
}

} // namespace

ModelData adapt(ModelData model, std::span<const Scene> scenes, const Originals& originals, const Recipe& recipe,
                std::uint64_t seed, const Progress& progress, Checkpoint& checkpoint) {
    Collection collection;
    std::ranges::for_each(scenes, [&](const Scene& scene) { collection.add(scene); });
    progress("before, " + resultOn(originals, model), 0);
    if (!collection.cats.empty() && model.has(kHeadSection.tag)) {
        const std::vector<Subject> falseHeads = mineFalseHeads(collection, model.get(kHeadSection));
        AdaptationRecipe tuning = recipe.adaptation;
        tuning.steps = static_cast<int>(std::min<std::size_t>(tuning.steps, kStepsPerCat * collection.cats.size()));
        const auto tune = [&](const Section<NetworkLevel>& section, Branch branch, double from, double share) {
            const Progress part = [&](const std::string& line, double done) { progress(line, from + share * done); };
            if (model.has(section.tag)) {
                model.set(section, tuneNetworkLevel(model.get(section), collection.cats, falseHeads, tuning,
                                                    Seed(seed) / branch, {section.tag, part, checkpoint}));
            } else {
                part(std::string("the model has no ") + section.tag + " to learn from the cats", 1);
            }
        };
        tune(kScreenSection, Branch::Screen, 0.05, 0.25);
        tune(kNetworkSection, Branch::Network, 0.3, 0.6);
    }
    if (collection.scenes.size() < scenes.size()) {
        progress(cv::format("%zu pictures have a cat whose head is not labelled, and teach only what is no cat",
                            scenes.size() - collection.scenes.size()),
                 0.9);
    }
    const DecoyList decoys{mineDecoys(model, originals)};
    model.set(kDecoysSection, decoys);
    if (decoys.descriptors.empty()) {
        model.sections.erase(kDecoysSection.tag);
    }
    model.set(kOriginSection, model.get(kOriginSection) + cv::format("; adapted to %zu pictures with %zu cats",
                                                                     scenes.size(), collection.cats.size()));
    progress(cv::format("it remembers %zu things that are no cat", decoys.descriptors.size()), 0.95);
    progress("after, " + resultOn(originals, model), 1);
    return model;
}

} // namespace fctf
