#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include "ferns.h"
#include "level.h"
#include "pose_feature.h"

namespace fctf {

inline constexpr int kMaxBellyFerns = 8192;

struct EnvelopeCell {
    BellyCell cell;
    /// The score that the cell starts with: how often training saw a belly there.
    std::int16_t prior = 0;

    bool operator==(const EnvelopeCell&) const = default;
};

/// The second level. A cell's score is the log odds of a cat with its belly there, against no cat at all.
struct BellyLevel {
    std::vector<EnvelopeCell> envelope;
    /// Bounds are relative to the head's best cell so far.
    Cascade<PoseFeature> cascade;
    MapKind maps = MapKind::Graded;

    [[nodiscard]] bool valid() const;

    static auto fields(auto& self) { return std::tie(self.envelope, self.cascade, self.maps); }
    bool operator==(const BellyLevel&) const = default;
};

inline constexpr Section<BellyLevel> kBellySection{"belly"};

/// Features placed on every cell of an envelope, once, for all the heads to come.
class Placements {
public:
    void add(const PoseFeature& feature, const std::vector<EnvelopeCell>& envelope) {
        cells_ = envelope.size();
        for (const EnvelopeCell& entry : envelope) {
            placed_.push_back(place(feature, entry.cell));
        }
    }

    /// The places of the feature that was added as number `index`, by cell.
    const PlacedFeature* operator[](std::size_t index) const { return &placed_[index * cells_]; }

private:
    std::vector<PlacedFeature> placed_;
    std::size_t cells_ = 0;
};

/// The belly cells of one head that are still alive, as indices into the envelope.
using BellyScores = CellScores;

struct Belly {
    Point centre;
    /// The log odds, in nats, that the head has a cat's body anywhere.
    double evidence = 0;
};

/// The belly level, unfolded over its envelope. It completes a head that has no body.
class BellySearch : public Judge {
public:
    explicit BellySearch(BellyLevel level);

    [[nodiscard]] const BellyLevel& level() const { return level_; }

    [[nodiscard]] std::string describe() const override;
    [[nodiscard]] Turn turn() const override { return Turn::Completing; }
    bool judge(const Query& query, Candidate& candidate) const override;

    /// Where the belly of `head` is.
    [[nodiscard]] Belly find(const Pyramid& pyramid, const Circle& head) const;

    /// The cells that lie in the picture, or all of them if none does, with their priors.
    [[nodiscard]] BellyScores start(const Pyramid& pyramid, const Circle& head) const;
    /// Adds one stage's ferns to the scores, and drops the cells that it rejects.
    void advance(std::size_t stage, const WindowMaps& maps, BellyScores& alive) const;
    /// Every stage in turn.
    [[nodiscard]] BellyScores score(const Pyramid& pyramid, const Circle& head, const WindowMaps& maps) const;
    [[nodiscard]] Belly summarise(const BellyScores& alive, const Circle& head) const;

private:
    BellyLevel level_;
    Placements placements_;
};

/// Each cell's share of the head's total odds, and the logarithm of that total.
struct Posterior {
    std::vector<double> shares;
    double logOdds = 0;
};

Posterior posteriorOf(const BellyScores& alive);

} // namespace fctf
