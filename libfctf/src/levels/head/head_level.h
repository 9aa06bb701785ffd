#pragma once

#include <cstdint>
#include <tuple>

#include "channels.h"
#include "ferns.h"
#include "head/tiles.h"
#include "pose_feature.h"

namespace fctf {

inline constexpr int kMaxHeadFerns = 65536;

/// An edge proportion in the head frame. Its window is a square that the plane has already pooled.
struct HeadFeature {
    std::uint8_t plane = 0;
    std::uint8_t x = 0;
    std::uint8_t y = 0;

    [[nodiscard]] bool valid() const {
        const int last = kHeadFrameCells - (1 << (plane % kPlaneCount / kChannelCount));
        return plane < kPlaneCount && x <= last && y <= last;
    }
    [[nodiscard]] std::ptrdiff_t offsetIn(const Channels& channels) const { return channels.offsetOf(plane, x, y); }

    bool operator==(const HeadFeature&) const = default;
};

struct HeadLevel {
    Lattice lattice;
    /// The classifier: the first on graded channels, or the second on binary maps.
    Cascade<HeadFeature> cascade{};
    Cascade<PoseFeature> windows{};

    [[nodiscard]] bool empty() const { return lattice.maps == MapKind::Graded ? cascade.empty() : windows.empty(); }
    [[nodiscard]] bool valid() const;
    /// The lowest score of an alarm.
    [[nodiscard]] int lastBound() const {
        return lattice.maps == MapKind::Graded ? cascade.back().bound : windows.back().bound;
    }

    static auto fields(auto& self) { return std::tie(self.lattice, self.cascade, self.windows); }
    bool operator==(const HeadLevel&) const = default;
};

inline constexpr Section<HeadLevel> kHeadSection{"head"};

/// A head cell that the first level lets through.
struct HeadAlarm {
    Circle head;
    int score = 0;
};

/// The alarms that one head, or one thing like a head, has raised.
struct HeadCluster {
    /// The weighted mean of the alarms, which is finer than their cells.
    Circle head;
    /// The best alarm's score, in nats.
    double peak = 0;
    /// The logarithm of the alarms' total weight, the best one weighing 1. Chance alarms stand alone.
    double support = 0;
};

/// Best peak first. Alarms of equal score keep their order.
std::vector<HeadCluster> clusterHeads(std::vector<HeadAlarm> alarms);

/// The level's ferns on the tiles, which are spread over the threads of the current arena.
std::vector<HeadCluster> findHeads(const HeadLevel& level, const Pyramid& pyramid, std::span<const Tile> tiles,
                                   int slack = 0);

/// Enters the hierarchy by the face.
class HeadEntry : public Entry {
public:
    explicit HeadEntry(HeadLevel level) : level_(std::move(level)) {}

    [[nodiscard]] std::string describe() const override;
    [[nodiscard]] Proposals propose(const Query& query, const Proposals& earlier) const override;

private:
    [[nodiscard]] std::vector<HeadCluster> headsNear(const Pyramid& picture, const Circle& head) const;

    HeadLevel level_;
};

} // namespace fctf
