#include "levels/lessons_trainer.h"

#include <map>

#include "learners/svm_problems.h"

namespace fctf {
namespace {

double P(const char* name, double value) {
    const char* text = getenv(name);
    return text ? atof(text) : value;
}

// In log odds: where a cat should end, the least that it is lifted, and where an alarm should end. Other frames will
// show the same things less well, so these leave room.
const double kCatGoal = P("CATGOAL", 3);
const double kLeastLift = P("LIFT", 3);
const double kAlarmGoal = P("ALARMGOAL", -12);
// The stored strangers keep within this share of what is left alone, so that others like them keep within all of it.
const double kStrangerShare = P("SHARE", 0.5);
// What a stranger's slack costs, beside that of a sample that the user gave.
const double kStrangerCost = P("STRCOST", 0.1);

const double kNameCost = P("NAMECOST", 1);
const double kNameStrangerCost = P("NAMESTR", 1);
// One stranger in so many is kept out of a name's SVM, to set its bound.
constexpr std::size_t kOneSetAsideIn = 2;
constexpr std::size_t kMostExamples = 64;

Eigen::VectorXf vectorOf(const Looks& looks) {
    return Eigen::Map<const Eigen::VectorXf>(looks.data(), std::ssize(looks));
}

/// Collects the demands on a linear function, and solves for it.
class Demands {
public:
    /// The function should give each column at least the bound; or with a `side` of -1, at most.
    void add(const Eigen::MatrixXf& looks, float side, double bound, double cost, const std::string& sample = {}) {
        const std::size_t index =
            sample.empty() ? samples_.size() : named_.try_emplace(sample, samples_.size()).first->second;
        samples_.resize(std::max(samples_.size(), index + 1), {cost});
        for (const auto& column : looks.colwise()) {
            samples_[index].cases.push_back({{0, side * column}, side * bound});
        }
    }

    void add(const Sight& sight, float side, double bound, double cost) {
        add(sight.looks, side, bound, cost,
            sight.sequence.empty() ? "" : static_cast<char>(sight.kind) + sight.name + '\0' + sight.sequence);
    }

    /// The weights that are nearest to `before`, or to 0 if that is empty.
    std::vector<float> solve(const std::vector<float>& before) && {
        const Eigen::VectorXf start = before.empty() ? Eigen::VectorXf::Zero(kLooksSize) : vectorOf(before);
        const auto count = static_cast<double>(samples_.size());
        svm::MarginProblem problem(std::move(samples_), start);
        const Eigen::VectorXf weights = start + svm::solve(problem, {kLooksSize, 1, count, 0.02, 100}).weights.col(0);
        return {weights.begin(), weights.end()};
    }

private:
    std::vector<svm::MarginProblem::Sample> samples_;
    std::map<std::string, std::size_t> named_;
};

// With the new ones, evenly thinned.
std::vector<PackedLooks> examplesOf(const NamesLevel::Name& name, std::span<const Sight> sights) {
    std::vector<PackedLooks> all = name.examples;
    for (const Sight& sight : sights) {
        if (sight.name == name.text) {
            all.push_back(packed({sight.looks.col(0).begin(), sight.looks.col(0).end()}));
        }
    }
    std::vector<PackedLooks> kept(std::min(all.size(), kMostExamples));
    for (std::size_t i = 0; i < kept.size(); ++i) {
        kept[i] = all[i * all.size() / kept.size()];
    }
    return kept;
}

std::vector<float> weightsFor(const std::string& name, std::span<const Sight> sights,
                              std::span<const PackedLooks> strangers) {
    // A cat with few photos is to be named as readily as one with many.
    const auto own = static_cast<double>(std::ranges::count(sights, name, &Sight::name));
    const double clips =
        std::ranges::any_of(sights, [&](const Sight& sight) { return sight.name == name && !sight.sequence.empty(); })
            ? own
            : 1;
    Demands demands;
    for (const Sight& sight : sights) {
        const double cost = kNameCost * P("PERNAME", 30) / own * (sight.sequence.empty() ? 1 : clips);
        if (sight.name == name) {
            demands.add(sight, 1, 1, cost);
        } else if (!sight.name.empty() || sight.kind == Sight::Kind::Room) {
            demands.add(sight, -1, 0, sight.name.empty() ? kNameCost * P("ROOM", 1) : cost * P("OTHER", 1));
        }
    }
    for (const PackedLooks& stranger : strangers) {
        demands.add(vectorOf(unpacked(stranger)), -1, 0, kNameCost * kNameStrangerCost);
    }
    return std::move(demands).solve({});
}

} // namespace

CorrectionLevel trainCorrection(std::span<const Sight> sights, std::span<const PackedLooks> strangers,
                                const CorrectionLevel& before, const AdaptationRecipe& recipe) {
    constexpr double kChance = Correction::kChance;
    Demands demands;
    for (const Sight& sight : sights) {
        if (sight.kind == Sight::Kind::Cat) {
            const double lift = std::clamp(kCatGoal - sight.logOdds, kLeastLift, Correction::kMostGain);
            demands.add(sight, 1, kChance + lift, recipe.cost);
        } else if (sight.kind == Sight::Kind::Alarm && sight.logOdds > kAlarmGoal) {
            demands.add(sight, -1, kAlarmGoal - sight.logOdds - kChance, recipe.cost);
        } else {
            demands.add(sight, -1, kStrangerShare * kChance, recipe.cost);
        }
    }
    for (const PackedLooks& stranger : strangers) {
        demands.add(vectorOf(unpacked(stranger)), 1, -kStrangerShare * kChance, kStrangerCost * recipe.cost);
    }
    return {std::move(demands).solve(before.weights)};
}

NamesLevel trainNames(std::span<const Sight> sights, std::span<const PackedLooks> strangers, const NamesLevel& before,
                      const AdaptationRecipe& recipe) {
    NamesLevel level = before;
    std::vector<Sight> all(sights.begin(), sights.end());
    for (const NamesLevel::Name& name : before.names) {
        for (const PackedLooks& example : name.examples) {
            all.push_back({.kind = Sight::Kind::Cat, .name = name.text, .looks = vectorOf(unpacked(example))});
        }
    }
    for (const Sight& sight : sights) {
        if (!sight.name.empty() && std::ranges::count(level.names, sight.name, &NamesLevel::Name::text) == 0) {
            level.names.push_back({sight.name, {}, 0, {}});
        }
    }
    const std::span setAside = strangers.first(strangers.size() / kOneSetAsideIn);
    for (NamesLevel::Name& name : level.names) {
        name.weights = weightsFor(name.text, all, strangers.subspan(setAside.size()));
        name.examples = examplesOf(name, sights);
        std::vector<double> scores{0};
        for (const PackedLooks& stranger : setAside) {
            scores.push_back(scoreOf(name.weights, unpacked(stranger)));
        }
        std::ranges::sort(scores, std::greater());
        const double share = recipe.strangers / static_cast<double>(level.names.size());
        name.bound = static_cast<float>(scores[std::lround(share * static_cast<double>(setAside.size()))]);
    }
    return level;
}

} // namespace fctf
