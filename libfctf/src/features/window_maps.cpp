#include "window_maps.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "parallel.h"

namespace fctf {
namespace {

// Most frames have one cat, whose maps would otherwise keep one thread busy while the others wait.
constexpr int kBands = 2;
constexpr int kBandRows = kBodyCells / kBands;

Grid bodyGrid(const Circle& head, int cellsPerBodyCell, int top = 0) {
    const int pixelsPerCell = cellsPerBodyCell * kCellPixels;
    const std::int64_t step = std::llround(head.radius * kOnePixel / (kBodyCellsPerRadius * pixelsPerCell));
    const auto axis = [&](double centre, std::int64_t cellsBefore) {
        return Axis{std::llround(centre * kOnePixel), step}.from(-cellsBefore * pixelsPerCell);
    };
    return {axis(head.centre.x, kBodyHeadX), axis(head.centre.y, kBodyHeadY - top)};
}

struct GreyTables {
    std::array<std::array<std::uint16_t, kGreyBins>, 256> votes{};
    /// A square root spreads out the faint contrasts that tell fur from a wall.
    std::array<std::uint8_t, 256> root{};

    GreyTables() {
        for (int level = 0; level < 256; ++level) {
            const int position = level * (kGreyBins - 1) * kGreyVote / 256;
            votes[level][position / kGreyVote] = kGreyVote - position % kGreyVote;
            votes[level][position / kGreyVote + 1] = position % kGreyVote;
            root[level] = static_cast<std::uint8_t>(std::sqrt(level * 63.0));
        }
    }
};

int meanOfFour(const std::uint8_t* topLeft, std::ptrdiff_t stride) {
    return (topLeft[0] + topLeft[1] + topLeft[stride] + topLeft[stride + 1] + 2) / 4;
}

} // namespace

std::uint16_t* WindowMaps::valueAt(int map, int x, int y) {
    return &corners_[map / kGroupMaps * kGroupSize + (y + 1) * kStride + x + 1][map % kGroupMaps];
}

void WindowMaps::integrate(int side) {
    for (std::size_t group = 0; group < corners_.size(); group += kGroupSize) {
        for (int y = 1; y <= side; ++y) {
            Sums* row = &corners_[group + std::size_t{kStride} * y];
            Sums running{};
            for (int x = 1; x <= side; ++x) {
                const Sums above = row[x - kStride];
                for (int map = 0; map < kGroupMaps; ++map) {
                    running[map] += row[x][map];
                    row[x][map] = running[map] + above[map];
                }
            }
        }
    }
}

void WindowMaps::compute(const Pyramid& pyramid, const Circle& head, MapKind kind) {
    if (kind == MapKind::Graded) {
        parallelFor(kBands, [&](std::size_t band) { measureBand(pyramid, head, static_cast<int>(band) * kBandRows); });
        integrate(kBodyCells);
    } else {
        computeBinary(pyramid, bodyGrid(head, kMapCellPixels / kCellPixels), kBodyCells);
    }
}

void WindowMaps::computeBinary(const Pyramid& pyramid, const Grid& grid, int side) {
    countBinaryEdges(pyramid, grid, side, counts_);
    for (int y = 0; y < side; ++y) {
        const int first = (y + 1) * kStride + 1;
        int varying = 0;
        for (int x = 0; x < side; ++x) {
            const BinaryCounts& counts = counts_[y * side + x];
            for (int map = 0; map < kFirstGreyBin; map += kGroupMaps) {
                std::copy_n(&counts.edges[map], kGroupMaps, valueAt(map, x, y));
            }
            for (int bin = 0; bin < kGreyBins; bin += kGroupMaps) {
                std::ranges::transform(
                    std::span(&counts.greys[bin], kGroupMaps), valueAt(kFirstGreyBin + bin, x, y),
                    [](int pixels) { return pixels * kGreyVote / (kMapCellPixels * kMapCellPixels); });
            }
            varying += counts.varies ? 1 : 0;
            varying_[first + x] = static_cast<std::uint16_t>(varying + varying_[first + x - kStride]);
        }
    }
    integrate(side);
}

void WindowMaps::measureBand(const Pyramid& pyramid, const Circle& head, int top) {
    static const GreyTables kTables;
    thread_local std::array<Channels, 2> scales;
    auto& [fine, coarse] = scales;
    fine.compute(pyramid, bodyGrid(head, 2, top), 2 * kBodyCells, 2 * kBandRows);
    coarse.compute(pyramid, bodyGrid(head, 1, top), kBodyCells, kBandRows);
    for (int y = 0; y < kBandRows; ++y) {
        for (int x = 0; x < kBodyCells; ++x) {
            const std::ptrdiff_t inFine = fine.offsetOf(0, 2 * x, 2 * y);
            const std::ptrdiff_t inCoarse = coarse.offsetOf(0, x, y);
            const auto values = [&](int map) { return valueAt(map, x, top + y); };
            for (int edge = 0; edge < kOrientations; ++edge) {
                values(0)[edge] = fine.plane(planeOf(edge, 1))[inFine];
                values(kOrientations)[edge] = coarse.plane(edge)[inCoarse];
            }
            const int grey = coarse.grey()[inCoarse];
            std::uint16_t* texture = values(kEdgeMaps);
            texture[0] = fine.plane(planeOf(kBrightSpotChannel, 1))[inFine];
            texture[1] = fine.plane(planeOf(kDarkSpotChannel, 1))[inFine];
            texture[2] = kTables.root[meanOfFour(fine.contrast() + inFine, fine.stride())];
            texture[3] = coarse.plane(kBrightSpotChannel)[inCoarse];
            texture[4] = coarse.plane(kDarkSpotChannel)[inCoarse];
            texture[5] = kTables.root[coarse.contrast()[inCoarse]];
            texture[6] = coarse.plane(kMagnitudeChannel)[inCoarse];
            texture[7] = grey / 2;
            for (int bin = 0; bin < kGreyBins; bin += kGroupMaps) {
                std::copy_n(&kTables.votes[grey][bin], kGroupMaps, values(kFirstGreyBin + bin));
            }
        }
    }
}

} // namespace fctf
