#include "hierarchy.h"

#include <cmath>

#include "catalogue.h"

namespace fctf {

double Calibration::logOdds(const Candidate& candidate) const {
    double sum = constant;
    for (const Term& term : terms) {
        sum += term.weight * term.valueIn(candidate.evidence);
    }
    return sum - candidate.penalty;
}

double Calibration::bestCase(const Candidate& candidate) const {
    double sum = logOdds(candidate);
    for (const Term& term : terms) {
        sum += term.limit < kNoLimit && !candidate.evidence[term.clue] ? std::abs(term.weight) * term.limit : 0;
    }
    return sum;
}

bool Calibration::valid() const {
    constexpr std::size_t kMaxTerms = 256;
    return std::abs(constant) < kNoLimit && terms.size() <= kMaxTerms &&
           std::ranges::all_of(terms, [](const Term& term) {
               return std::abs(term.weight) < kNoLimit && term.limit >= 0 && term.limit <= kNoLimit;
           });
}

Hierarchy::Hierarchy(const ModelData& data) : calibration(data.get(kCalibrationSection)) {
    kCalibrationSection.check(calibration.valid());
    for (const auto& [tag, bytes] : data.sections) {
        if (tag != kOriginSection.tag && tag != kCalibrationSection.tag &&
            std::ranges::count(levelKinds(), tag, &LevelKind::tag) == 0) {
            throw Error("the model has a level that this fctf does not know; use a newer fctf");
        }
    }
    for (const auto& [tag, load] : levelKinds()) {
        if (const auto section = data.sections.find(tag); section != data.sections.end()) {
            const Level* level = levels.emplace_back(tag, load(section->second)).second.get();
            if (const auto* entry = dynamic_cast<const Entry*>(level)) {
                entries.push_back(entry);
            }
            if (const auto* judge = dynamic_cast<const Judge*>(level)) {
                judges.push_back(judge);
            }
            describer = describer != nullptr ? describer : dynamic_cast<const Describer*>(level);
            namer = namer != nullptr ? namer : dynamic_cast<const Namer*>(level);
        }
    }
    if (entries.empty()) {
        throw Error("the model is damaged: it has no level that searches");
    }
    if (describer == nullptr && (namer != nullptr || hasJudgeFor(Judge::Turn::Recognising))) {
        throw Error("the model is damaged: it was taught looks, but has no level that gives them");
    }
}

} // namespace fctf
