#include "looks/lessons.h"

#include <cmath>

namespace fctf {
namespace {

// A name's own examples score 1, and the other names' 0. The best must lead the next by this much.
constexpr double kLead = 0.03;

} // namespace

bool Correction::judge(const Query& /*query*/, Candidate& candidate) const {
    const double score = scoreOf(weights_, candidate.looks);
    candidate.evidence.add(kCorrectionSection.tag, std::max(score - kChance, 0.0));
    candidate.penalty += std::max(-score - kChance, 0.0);
    return true;
}

bool NamesLevel::valid() const {
    return !names.empty() && std::ranges::all_of(names, [](const Name& name) {
        return !name.text.empty() && areWeights(name.weights) && std::isfinite(name.bound);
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
