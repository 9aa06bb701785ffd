#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "buffer.h"

namespace fctf {

inline constexpr int kFernTests = 4;
inline constexpr int kFernLeaves = 1 << kFernTests;
inline constexpr int kFernsPerStage = 8;

/// Scores are log odds in integers, which add up alike in any order and on any processor.
inline constexpr int kScorePerNat = 128;

/// No response exceeds this threshold. A fern with three such tests is the paper's stump.
inline constexpr std::uint8_t kUnusedTest = 127;

/// The lowest bound that a stage may have; in effect it rejects nothing.
inline constexpr std::int16_t kLowestBound = -16384;

/// A weak learner: test i sets bit i of the leaf's index if its feature's response exceeds its threshold.
template <typename Feature> struct Fern {
    std::array<Feature, kFernTests> features{};
    std::array<std::uint8_t, kFernTests> thresholds{};
    std::array<std::int8_t, kFernLeaves> leaves{};

    /// `responseTo(i)` gives the response of test i's feature.
    template <typename Respond> [[nodiscard]] int leafIndex(const Respond& responseTo) const {
        int index = 0;
        for (int test = 0; test < kFernTests; ++test) {
            index |= static_cast<int>(responseTo(test) > thresholds[test]) << test;
        }
        return index;
    }

    bool operator==(const Fern&) const = default;
};

template <typename Feature> struct Stage {
    std::array<Fern<Feature>, kFernsPerStage> ferns{};
    /// Pose cells that fall under it after this stage are rejected.
    std::int16_t bound = kLowestBound;

    bool operator==(const Stage&) const = default;
};

/// The one classifier of a level of the hierarchy.
template <typename Feature> using Cascade = std::vector<Stage<Feature>>;

/// Whether a cascade from a file is safe to run.
template <typename Feature> bool isSound(const Cascade<Feature>& cascade, int maxFerns, int maxBound) {
    const auto soundFern = [](const Fern<Feature>& fern) {
        return std::ranges::all_of(fern.features, &Feature::valid) && std::ranges::max(fern.thresholds) <= kUnusedTest;
    };
    return std::ssize(cascade) * kFernsPerStage <= maxFerns &&
           std::ranges::all_of(cascade, [&](const Stage<Feature>& stage) {
               return stage.bound >= kLowestBound && stage.bound <= maxBound &&
                      std::ranges::all_of(stage.ferns, soundFern);
           });
}

/// In the order in which they were learnt.
template <typename Feature> std::vector<Feature> featuresOf(const Cascade<Feature>& cascade) {
    std::vector<Feature> features;
    for (const Stage<Feature>& stage : cascade) {
        for (const Fern<Feature>& fern : stage.ferns) {
            for (int test = 0; test < kFernTests && fern.thresholds[test] != kUnusedTest; ++test) {
                features.push_back(fern.features[test]);
            }
        }
    }
    return features;
}

/// The pose cells that are still alive, and their scores.
struct CellScores {
    std::vector<std::uint16_t> cells;
    std::vector<int> scores;

    /// `respond(feature, index, responses)` writes each cell's response to the feature with that index in the stage.
    template <typename Feature, typename Respond> void add(const Stage<Feature>& stage, const Respond& respond) {
        const std::size_t count = cells.size();
        thread_local Buffer<std::uint8_t> scratch;
        std::uint8_t* responses = scratch.reserve(static_cast<std::ptrdiff_t>((kFernTests + 1) * count));
        std::uint8_t* leaves = responses + kFernTests * count;
        for (int index = 0; index < kFernsPerStage; ++index) {
            // A copy, so that the compiler knows that writing bytes cannot change it.
            const Fern<Feature> fern = stage.ferns[index];
            for (int test = 0; test < kFernTests; ++test) {
                if (fern.thresholds[test] == kUnusedTest) {
                    std::fill_n(responses + test * count, count, 0);
                } else {
                    respond(fern.features[test], index * kFernTests + test, responses + test * count);
                }
            }
            for (std::size_t i = 0; i < count; ++i) {
                leaves[i] = fern.leafIndex([&](int test) { return responses[test * count + i]; });
            }
            for (std::size_t i = 0; i < count; ++i) {
                scores[i] += fern.leaves[leaves[i]];
            }
        }
    }

    void dropUnder(int bound) {
        std::size_t kept = 0;
        for (std::size_t i = 0; i < cells.size(); ++i) {
            cells[kept] = cells[i];
            scores[kept] = scores[i];
            kept += scores[i] >= bound ? 1 : 0;
        }
        cells.resize(kept);
        scores.resize(kept);
    }
};

} // namespace fctf
