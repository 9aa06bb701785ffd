#pragma once

#include <cstdint>
#include <tuple>

#include "channels.h"
#include "ferns.h"
#include "head/tiles.h"
#include "pose_feature.h"

namespace fctf {

/// The side of the head frame, in cells.
inline constexpr int kHeadFrameCells = 18;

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
    /// The lowest score of an alarm.
    [[nodiscard]] int lastBound() const {
        return lattice.maps == MapKind::Graded ? cascade.back().bound : windows.back().bound;
    }

    static auto fields(auto& self) { return std::tie(self.lattice, self.cascade, self.windows); }
    bool operator==(const HeadLevel&) const = default;
};

} // namespace fctf
