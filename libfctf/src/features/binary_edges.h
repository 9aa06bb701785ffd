#pragma once

#include <array>
#include <vector>

#include "channels.h"

namespace fctf {

/// The side of a map's cell, in the pixels of its finest scale.
inline constexpr int kMapCellPixels = 4;
inline constexpr int kBinaryScales = 3;
inline constexpr int kGreyBins = 16;

/// The paper's detectors (its section 6.2), counted over one cell. Each count is in pixels of the finest scale.
struct BinaryCounts {
    /// By scale, then by the way in which the grey level rises. Only a cell that varies has edges.
    std::array<std::uint8_t, std::size_t{kBinaryScales} * kOrientations> edges{};
    std::array<std::uint8_t, kGreyBins> greys{};
    /// Whether the grey levels of the 16x16 pixels around it pass the variance test.
    bool varies = false;
};

/// A square of `side` cells, row by row. `grid` gives the finest scale's pixels, from the corner of cell (0, 0).
void countBinaryEdges(const Pyramid& pyramid, const Grid& grid, int side, std::vector<BinaryCounts>& cells);

} // namespace fctf
