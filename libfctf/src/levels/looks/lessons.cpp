#include "looks/lessons.h"

#include <cmath>

namespace fctf {
namespace {

// Unrelated things are seldom more alike than the first, and two cats than the second.
constexpr std::array<float, Resemblances::kPerExample> kLeastLikeness{0.25F, 0.6F};
// The narrow one is smaller, so that the SVM turns to it only where the broad one will not do.
constexpr std::array<float, Resemblances::kPerExample> kHeights{1, 0.25F};
// Nearly all pictures of one camera are more alike than this, and few of two places.
constexpr double kSameScene = 0.55;
// A name's own examples score 1. The best name must lead the next by this much.
constexpr double kLead = 0.03;

} // namespace

Resemblances::Resemblances(std::span<const PackedLooks> examples) : values_(kLooksSize * examples.size()) {
    for (std::size_t example = 0; example < examples.size(); ++example) {
        const Looks looks = unpacked(examples[example]);
        for (std::size_t i = 0; i < kLooksSize; ++i) {
            values_[i * examples.size() + example] = looks[i];
        }
    }
}

std::vector<float> Resemblances::of(const Looks& looks) const {
    std::vector<float> sums(values_.size() / kLooksSize);
    for (std::size_t i = 0; i < kLooksSize; ++i) {
        std::transform(sums.begin(), sums.end(), values_.data() + i * sums.size(), sums.begin(),
                       [own = looks[i]](float sum, float other) { return sum + own * other; });
    }
    std::vector<float> resemblances;
    resemblances.reserve(kPerExample * sums.size());
    for (const float likeness : sums) {
        for (std::size_t i = 0; i < kPerExample; ++i) {
            resemblances.push_back(kHeights[i] * std::max(likeness - kLeastLikeness[i], 0.0F) /
                                   (1 - kLeastLikeness[i]));
        }
    }
    return resemblances;
}

Correction::Correction(CorrectionLevel level) : resemblances_(level.examples), weights_(std::move(level.weights)) {
    std::ranges::transform(level.scenes, std::back_inserter(scenes_), unpacked);
}

bool Correction::judge(const Query& /*query*/, Candidate& candidate) const {
    const double score = scoreOf(weights_, resemblances_.of(candidate.looks));
    const Looks scene = score > kChance ? candidate.sceneLooks() : Looks();
    const bool lifts = !scene.empty() && std::ranges::any_of(scenes_, [&](const Looks& known) {
        return scoreOf(known, scene) > kSameScene;
    });
    candidate.evidence.add(kCorrectionSection.tag, lifts ? score - kChance : 0);
    candidate.penalty += std::max(-score - kChance, 0.0);
    return true;
}

bool NamesLevel::valid() const {
    return !names.empty() && std::ranges::all_of(names, [](const Name& name) {
        return !name.text.empty() && areWeights(name.weights, kLooksSize) && std::isfinite(name.bound);
    });
}

std::string Names::describe() const {
    std::string lines;
    for (const NamesLevel::Name& name : level_.names) {
        lines += name.text + '\n';
    }
    return lines;
}

std::string Names::nameOf(const Looks& looks) const {
    std::vector<double> scores;
    scores.reserve(level_.names.size());
    for (const NamesLevel::Name& name : level_.names) {
        scores.push_back(scoreOf(name.weights, looks));
    }
    const auto best = std::ranges::max_element(scores);
    const NamesLevel::Name& name = level_.names[best - scores.begin()];
    const bool leads = std::ranges::count_if(scores, [&](double score) { return score > *best - kLead; }) == 1;
    return leads && *best > name.bound ? name.text : "";
}

} // namespace fctf
