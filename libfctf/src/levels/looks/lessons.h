#pragma once

#include "looks/looks_level.h"

// What `fctf train --from` teaches a model, by the looks of things.
namespace fctf {

/// What detection finds in views of the training set. When the model is taught, they stand in for the rest of the
/// world.
struct StrangersLevel {
    std::vector<PackedLooks> cats;
    std::vector<PackedLooks> falseAlarms;

    [[nodiscard]] bool valid() const { return !cats.empty(); }

    static auto fields(auto& self) { return std::tie(self.cats, self.falseAlarms); }
};

inline constexpr Section<StrangersLevel> kStrangersSection{"strangers"};

/// Takes no part in the search.
class Strangers : public Level {
public:
    explicit Strangers(const StrangersLevel& level)
        : cats_(level.cats.size()), falseAlarms_(level.falseAlarms.size()) {}

    [[nodiscard]] std::string describe() const override {
        return std::to_string(cats_) + " cats and " + std::to_string(falseAlarms_) + " false alarms";
    }

private:
    std::size_t cats_;
    std::size_t falseAlarms_;
};

/// How far looks resemble each of some examples: 1 for the example itself, and 0 for all but a few other things. A
/// linear function of these leaves alone what the model was not shown, as one of the looks themselves could not.
class Resemblances {
public:
    /// Each example has a broad one, which carries a lesson to other frames, and a narrow one, which can still tell
    /// a cat on a poster from the real cats that are like it.
    static constexpr std::size_t kPerExample = 2;

    explicit Resemblances(std::span<const PackedLooks> examples);

    [[nodiscard]] std::vector<float> of(const Looks& looks) const;

private:
    /// By dimension and then example, so that the sums run side by side.
    std::vector<float> values_;
};

struct CorrectionLevel {
    static constexpr std::ptrdiff_t kMostExamples = 2048;

    std::vector<PackedLooks> examples;
    /// Of each one's resemblances, in nats.
    std::vector<float> weights;
    /// The whole pictures in which it was shown cats.
    std::vector<PackedLooks> scenes{};

    [[nodiscard]] bool valid() const {
        return !examples.empty() && std::max(std::ssize(examples), std::ssize(scenes)) <= kMostExamples &&
               areWeights(weights, Resemblances::kPerExample * examples.size());
    }

    static auto fields(auto& self) { return std::tie(self.examples, self.weights, self.scenes); }
};

inline constexpr Section<CorrectionLevel> kCorrectionSection{"correction"};

/// Moves the log odds of what looks like the things that the model was shown. It raises them only in a scene like
/// one where it was shown a cat, as elsewhere a person or a dog may resemble a cat's examples enough.
class Correction : public Judge {
public:
    /// In nats. Things that are like none of those score less than this either way, and are left as they are.
    static constexpr double kChance = 0.5;
    /// Looks alone do not make a cat of what the other levels are sure is none.
    static constexpr double kMostGain = 5;

    explicit Correction(CorrectionLevel level);

    [[nodiscard]] std::string describe() const override {
        return std::to_string(weights_.size() / Resemblances::kPerExample) + " examples";
    }
    [[nodiscard]] Turn turn() const override { return Turn::Recognising; }
    bool judge(const Query& query, Candidate& candidate) const override;

private:
    Resemblances resemblances_;
    std::vector<float> weights_;
    std::vector<Looks> scenes_;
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
