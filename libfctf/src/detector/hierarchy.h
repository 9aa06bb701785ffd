#pragma once

#include <map>

#include "level.h"

namespace fctf {

/// A logistic regression from the levels' clues to the log odds of a cat. A clue that is missing counts as 0.
struct Calibration {
    static constexpr double kNoLimit = 1e6;

    struct Term {
        std::string clue;
        double weight = 0;
        /// The clue counts up to this, either way, so that a weak enough candidate need not be completed.
        double limit = kNoLimit;

        [[nodiscard]] double valueIn(const Evidence& evidence) const {
            return std::clamp(evidence[clue].value_or(0), -limit, limit);
        }
        static auto fields(auto& self) { return std::tie(self.clue, self.weight, self.limit); }
    };

    double constant = 0;
    std::vector<Term> terms{};

    [[nodiscard]] double logOdds(const Candidate& candidate) const;
    /// The most that the clues which are missing, and have a limit, can make of it.
    [[nodiscard]] double bestCase(const Candidate& candidate) const;
    [[nodiscard]] bool valid() const;

    static auto fields(auto& self) { return std::tie(self.constant, self.terms); }
};

inline constexpr Section<Calibration> kCalibrationSection{"calibration"};
/// The recipe and seed that made the model, for people to read.
inline constexpr Section<std::string> kOriginSection{"origin"};

/// All that a model file holds: the bytes of each section, by tag.
struct ModelData {
    std::map<std::string, std::string, std::less<>> sections;

    [[nodiscard]] bool has(std::string_view tag) const { return sections.contains(tag); }

    /// An empty value if the model lacks the section.
    template <typename Value> [[nodiscard]] Value get(const Section<Value>& section) const {
        return has(section.tag) ? section.decode(sections.at(section.tag)) : Value{};
    }
    template <typename Value> void set(const Section<Value>& section, const std::type_identity_t<Value>& value) {
        Writer writer;
        writer(value);
        sections[section.tag] = std::move(writer.bytes);
    }

    bool operator==(const ModelData&) const = default;
};

/// A model made ready for searching.
class Hierarchy {
public:
    /// Throws an Error unless every section is known and safe to run.
    explicit Hierarchy(const ModelData& data);

    [[nodiscard]] bool hasJudgeFor(Judge::Turn turn) const {
        return std::ranges::count(judges, turn, &Judge::turn) > 0;
    }

    /// With their tags, in the catalogue's order.
    std::vector<std::pair<std::string_view, std::unique_ptr<const Level>>> levels;
    std::vector<const Entry*> entries;
    std::vector<const Judge*> judges;
    /// Null if the model lacks them.
    const Describer* describer = nullptr;
    const Namer* namer = nullptr;
    Calibration calibration;
};

} // namespace fctf
