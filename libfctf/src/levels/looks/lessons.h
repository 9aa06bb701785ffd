#pragma once

#include "looks/looks_level.h"

// What `fctf train --from` teaches a model. Both are linear functions of looks.
namespace fctf {

struct CorrectionLevel {
    /// In nats.
    std::vector<float> weights;

    [[nodiscard]] bool valid() const { return areWeights(weights); }

    static auto fields(auto& self) { return std::tie(self.weights); }
};

inline constexpr Section<CorrectionLevel> kCorrectionSection{"correction"};

/// Moves the log odds of what looks like the things that the model was shown.
class Correction : public Judge {
public:
    /// In nats. Things that are like none of those score less than this either way, and are left as they are.
    static constexpr double kChance = 4;
    /// Looks alone do not make a cat of what the other levels are sure is none.
    static constexpr double kMostGain = 8;

    explicit Correction(CorrectionLevel level) : weights_(std::move(level.weights)) {}

    [[nodiscard]] std::string describe() const override { return std::to_string(weights_.size()) + " weights"; }
    [[nodiscard]] Turn turn() const override { return Turn::Recognising; }
    bool judge(const Query& query, Candidate& candidate) const override;

private:
    std::vector<float> weights_;
};

struct NamesLevel {
    struct Name {
        std::string text;
        std::vector<float> weights;
        /// Few strangers score more.
        float bound = 0;
        /// Some of those that it was taught from, so that names taught later can be told from it.
        std::vector<PackedLooks> examples;

        static auto fields(auto& self) { return std::tie(self.text, self.weights, self.bound, self.examples); }
    };

    std::vector<Name> names;

    [[nodiscard]] bool valid() const;

    static auto fields(auto& self) { return std::tie(self.names); }
};

inline constexpr Section<NamesLevel> kNamesSection{"names"};

class Names : public Namer {
public:
    explicit Names(NamesLevel level) : level_(std::move(level)) {}

    [[nodiscard]] std::string describe() const override;
    [[nodiscard]] std::string nameOf(const Looks& looks) const override;

private:
    NamesLevel level_;
};

} // namespace fctf
