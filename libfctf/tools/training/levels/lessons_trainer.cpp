#include "levels/lessons_trainer.h"

#include <map>

#include "learners/svm_problems.h"
#include "parallel.h"

namespace fctf {
namespace {

using Kind = Sight::Kind;

// In nats. A cat is lifted by far more than counts, as other frames will resemble it much less than it does itself.
constexpr double kLift = 20;
constexpr double kAlarmGoal = -9;
// A faint alarm in a picture with a cat is only kept from rising: sinking it would take that room's cats along.
constexpr double kFaint = -5;
// What a stranger's slack costs, beside that of a picture that the user gave.
constexpr double kStrangerCost = 0.3;
// One lesson adds so many examples, each less like the others than this.
constexpr std::size_t kMostNewExamples = 320;
constexpr double kRepeat = 0.8;

// A name's own cat scores 1. The household's other cats may score this much, and strangers the next.
constexpr double kOtherNameScore = 0.5;
constexpr double kStrangerScore = 0.2;
// Of all of a name's pictures together, so that a cat with few is named as readily as one with many; and of a stranger.
constexpr double kNameCost = 30;
constexpr double kNameStrangerCost = 0.05;
constexpr std::size_t kMostExamplesOfAName = 64;

// A clip's slack costs as much as that of its frames, up to so many.
constexpr double kMostFramesCounted = 30;

Eigen::VectorXf vectorOf(const std::vector<float>& values) {
    return Eigen::Map<const Eigen::VectorXf>(values.data(), std::ssize(values));
}

/// Collects what is asked of a linear function of some features of looks, and solves for it.
class Demands {
public:
    using Features = std::function<std::vector<float>(const Looks&)>;

    explicit Demands(Features features = std::identity()) : features_(std::move(features)) {}

    /// Each of its transformations should score at least the bound; or with a `side` of -1, at most.
    void add(const Sight& sight, float side, double bound, double cost) {
        const std::size_t index =
            sight.sequence.empty()
                ? samples_.size()
                : clips_.try_emplace({sight.sequence, sight.kind, sight.name}, samples_.size()).first->second;
        samples_.resize(std::max(samples_.size(), index + 1), {0});
        svm::MarginProblem::Sample& sample = samples_[index];
        sample.cost = std::min(sample.cost + cost, kMostFramesCounted * cost);
        for (const Looks& looks : sight.looks) {
            sample.cases.push_back({{0, side * vectorOf(features_(looks))}, side * bound});
        }
    }

    void add(std::span<const PackedLooks> strangers, float side, double bound, double cost) {
        for (const PackedLooks& stranger : strangers) {
            add({.looks = {unpacked(stranger)}}, side, bound, cost);
        }
    }

    /// The weights that are nearest to those given.
    std::vector<float> solve(const std::vector<float>& near) && {
        const svm::Settings settings{static_cast<int>(near.size()), 1, static_cast<double>(samples_.size()), 0.02, 200};
        svm::MarginProblem problem(std::move(samples_), vectorOf(near));
        const Eigen::VectorXf weights = vectorOf(near) + svm::solve(problem, settings).weights.col(0);
        return {weights.begin(), weights.end()};
    }

private:
    Features features_;
    std::vector<svm::MarginProblem::Sample> samples_;
    std::map<std::tuple<std::string, Kind, std::string>, std::size_t> clips_;
};

// The cats, mirrored too, and then the alarms, strongest first, and the sure ones in every transformation. Cats take at
// most half of the room.
std::vector<Looks> examplesIn(std::span<const Sight> sights) {
    std::vector<const Sight*> order;
    order.reserve(sights.size());
    for (const Sight& sight : sights) {
        order.push_back(&sight);
    }
    std::ranges::stable_sort(order, {}, [](const Sight* sight) {
        return std::pair(sight->kind, sight->kind == Kind::Cat ? sight->logOdds : -sight->logOdds);
    });
    std::vector<Looks> examples;
    for (const Sight* sight : order) {
        const bool isCat = sight->kind == Kind::Cat;
        const std::size_t views = isCat ? 2 : sight->logOdds > kSure ? sight->looks.size() : 1;
        for (const Looks& looks : std::span(sight->looks).first(views)) {
            if (sight->kind != Kind::Room && examples.size() < kMostNewExamples / (isCat ? 2 : 1) &&
                std::ranges::none_of(examples, [&](const Looks& kept) { return scoreOf(kept, looks) > kRepeat; })) {
                examples.push_back(looks);
            }
        }
    }
    return examples;
}

// Past the limit, the oldest go.
void addScenes(std::span<const Sight> sights, std::vector<PackedLooks>& scenes) {
    for (const Sight& sight : sights) {
        const auto repeats = [&](const PackedLooks& kept) { return scoreOf(unpacked(kept), sight.scene) > kRepeat; };
        if (!sight.scene.empty() && std::ranges::none_of(scenes, repeats)) {
            scenes.push_back(packed(sight.scene));
        }
    }
    scenes.erase(scenes.begin(), scenes.end() - std::min(std::ssize(scenes), CorrectionLevel::kMostExamples));
}

// With the new ones, evenly thinned.
std::vector<PackedLooks> examplesOf(const NamesLevel::Name& name, std::span<const Sight> sights) {
    std::vector<PackedLooks> all = name.examples;
    for (const Sight& sight : sights) {
        if (sight.name == name.text) {
            all.push_back(packed(sight.looks[0]));
        }
    }
    std::vector<PackedLooks> kept(std::min(all.size(), kMostExamplesOfAName));
    for (std::size_t i = 0; i < kept.size(); ++i) {
        kept[i] = all[i * all.size() / kept.size()];
    }
    return kept;
}

std::vector<float> weightsFor(const std::string& name, std::span<const Sight> sights,
                              std::span<const PackedLooks> strangers) {
    std::map<std::string, double> counts;
    for (const Sight& sight : sights) {
        ++counts[sight.name];
    }
    Demands demands;
    for (const Sight& sight : sights) {
        if (const bool own = sight.name == name; !sight.name.empty()) {
            demands.add(sight, own ? 1 : -1, own ? 1 : kOtherNameScore, kNameCost / counts[sight.name]);
        } else if (sight.kind == Kind::Room) {
            demands.add(sight, -1, kStrangerScore, kNameStrangerCost);
        }
    }
    demands.add(strangers, -1, kStrangerScore, kNameStrangerCost);
    return std::move(demands).solve(std::vector<float>(kLooksSize));
}

} // namespace

CorrectionLevel trainCorrection(std::span<const Sight> sights, const StrangersLevel& strangers, CorrectionLevel level,
                                const AdaptationRecipe& recipe) {
    std::ranges::transform(examplesIn(sights), std::back_inserter(level.examples), packed);
    const auto oldest = std::max<std::ptrdiff_t>(std::ssize(level.examples) - CorrectionLevel::kMostExamples, 0);
    level.examples.erase(level.examples.begin(), level.examples.begin() + oldest);
    level.weights.erase(level.weights.begin(),
                        level.weights.begin() + oldest * std::ptrdiff_t{Resemblances::kPerExample});
    level.weights.resize(Resemblances::kPerExample * level.examples.size());
    if (level.examples.empty()) {
        return level;
    }
    addScenes(sights, level.scenes);
    const Resemblances resemblances(level.examples);
    Demands demands([&](const Looks& looks) { return resemblances.of(looks); });
    for (const Sight& sight : sights) {
        if (sight.kind == Kind::Cat) {
            demands.add(sight, 1, kLift, recipe.cost);
        } else if (sight.kind == Kind::Alarm && (sight.logOdds > kFaint || !sight.besideCat)) {
            demands.add(sight, -1, std::min(kAlarmGoal - sight.logOdds, 0.0), recipe.cost);
        } else {
            demands.add(sight, -1, 0, recipe.cost);
        }
    }
    demands.add(strangers.cats, 1, -Correction::kChance, kStrangerCost * recipe.cost);
    demands.add(strangers.falseAlarms, -1, Correction::kChance, kStrangerCost * recipe.cost);
    level.weights = std::move(demands).solve(level.weights);
    return level;
}

NamesLevel trainNames(std::span<const Sight> sights, const StrangersLevel& strangers, NamesLevel level,
                      const AdaptationRecipe& recipe) {
    std::vector<Sight> all(sights.begin(), sights.end());
    for (const NamesLevel::Name& name : level.names) {
        for (const PackedLooks& example : name.examples) {
            all.push_back({.kind = Kind::Cat, .name = name.text, .looks = {unpacked(example)}});
        }
    }
    for (const Sight& sight : sights) {
        if (!sight.name.empty() && std::ranges::count(level.names, sight.name, &NamesLevel::Name::text) == 0) {
            level.names.push_back({sight.name, {}, 0, {}});
        }
    }
    // Half of the strangers are kept out of the SVMs, to set their bounds.
    std::array<std::vector<PackedLooks>, 2> halves;
    for (std::size_t i = 0; i < strangers.cats.size(); ++i) {
        halves[i % 2].push_back(strangers.cats[i]);
    }
    parallelFor(level.names.size(), [&](std::size_t i) {
        NamesLevel::Name& name = level.names[i];
        name.weights = weightsFor(name.text, all, halves[1]);
        name.examples = examplesOf(name, sights);
        std::vector<double> scores(halves[0].size());
        std::ranges::transform(halves[0], scores.begin(),
                               [&](const PackedLooks& stranger) { return scoreOf(name.weights, unpacked(stranger)); });
        std::ranges::sort(scores, std::greater());
        const double share = recipe.strangers / static_cast<double>(level.names.size());
        name.bound = static_cast<float>(scores[std::lround(share * static_cast<double>(scores.size() - 1))]);
    });
    return level;
}

} // namespace fctf
