#pragma once

#include <array>
#include <cstdint>

#include <fctf/cat.h>

#include "binary_edges.h"

namespace fctf {

/// The surroundings of a head are mapped on a square of cells, this many to the head's radius.
inline constexpr int kBodyCellsPerRadius = 4;
inline constexpr int kBodyCells = 48;
/// The head's centre on that square: above the middle, as bodies are mostly below.
inline constexpr int kBodyHeadX = kBodyCells / 2;
inline constexpr int kBodyHeadY = 20;

/// Graded channels, or the paper's binary edge detectors.
enum class MapKind : std::uint8_t { Graded, Binary };

inline const char* nameOf(MapKind kind) {
    return kind == MapKind::Graded ? "graded" : "binary";
}

/// Graded maps: edges at a fine and a coarse scale, then measures without a direction, then the grey histogram.
/// Binary maps have a third scale of edges in place of those measures.
inline constexpr int kEdgeScales = 2;
inline constexpr int kEdgeMaps = kEdgeScales * kOrientations;
inline constexpr int kTextureMaps = 8;
inline constexpr int kFirstGreyBin = kEdgeMaps + kTextureMaps;
inline constexpr int kMapCount = kFirstGreyBin + kGreyBins;
/// What one cell adds to the grey histogram, shared between its two nearest bins.
inline constexpr int kGreyVote = 64;

/// Window sides, in cells. A sum over the largest window still fits in 15 bits.
inline constexpr int kMinWindowSide = 2;
inline constexpr int kMaxWindowSide = 16;

/// Integral images of a square of up to kBodyCells cells, from which any window's sums come in constant time.
class WindowMaps {
public:
    /// A group of maps lies side by side, so that a histogram is one vector. Sums wrap round; their
    /// differences over a window are exact.
    static constexpr int kGroupMaps = kOrientations;
    using Sums = std::array<std::uint16_t, kGroupMaps>;
    static constexpr int kStride = kBodyCells + 1;
    static constexpr int kGroupSize = kStride * kStride;

    /// Maps the surroundings of a head.
    void compute(const Pyramid& pyramid, const Circle& head, MapKind kind = MapKind::Graded);
    /// `grid` is as for countBinaryEdges().
    void computeBinary(const Pyramid& pyramid, const Grid& grid, int side);

    /// The sums over the cells above and to the left of corner (x, y) are at
    /// [group * kGroupSize + y * kStride + x].
    [[nodiscard]] const Sums* corners() const { return corners_.data(); }
    /// Likewise, the number of cells that pass the variance test. Only binary maps count them.
    [[nodiscard]] const std::uint16_t* varying() const { return varying_.data(); }

private:
    void measureBand(const Pyramid& pyramid, const Circle& head, int top);
    /// Where the value of a map at a cell waits until the maps are integrated.
    std::uint16_t* valueAt(int map, int x, int y);
    void integrate(int side);

    std::vector<BinaryCounts> counts_;
    std::vector<std::uint16_t> varying_ = std::vector<std::uint16_t>(kGroupSize);
    std::vector<Sums> corners_ = std::vector<Sums>(std::size_t{kMapCount / kGroupMaps} * kGroupSize);
};

} // namespace fctf
