#include "head/tiles.h"

#include <algorithm>
#include <cmath>

#include "geometry.h"

namespace fctf {
namespace {

// Larger tiles fall out of the cache; smaller ones repeat more of their neighbours' channels.
constexpr int kMaxTileColumns = 330;
constexpr int kMaxTileRows = 125;

// A head this large, relative to the shorter side, fills the picture with its ears cut off.
constexpr double kLargestHead = 0.8;

std::int64_t stepFor(const Lattice& lattice, double radius) {
    return std::llround(radius / lattice.headPixels * kOnePixel);
}

struct Strip {
    Axis axis;
    int cells;
};

// The cells from `low` to `high`. They are centred on the picture, so that its mirror image has the mirrored cells.
std::vector<Strip> stripsAlong(int size, std::int64_t step, int cellPixels, double low, double high, int maxCells) {
    const std::int64_t length = size * kOnePixel;
    const std::int64_t pitch = cellPixels * step;
    const Axis axis{length % pitch / 2, step};
    const auto cellAt = [&](double position) {
        return (position * kOnePixel - static_cast<double>(axis.origin)) / static_cast<double>(pitch);
    };
    const auto begin = std::max<std::int64_t>(std::llround(std::ceil(cellAt(low))), 0);
    const auto cells = std::min<std::int64_t>(std::llround(std::floor(cellAt(high))), length / pitch) + 1 - begin;
    const std::int64_t count = (cells + maxCells - 1) / maxCells;
    std::vector<Strip> strips;
    for (std::int64_t i = 0; i < count; ++i) {
        const std::int64_t first = cells * i / count;
        strips.push_back({axis.from((begin + first) * cellPixels), static_cast<int>(cells * (i + 1) / count - first)});
    }
    return strips;
}

// A head on the edge of `bounds` raises alarms on both sides of it, and all are needed to place it.
std::vector<Box> centresFor(const Lattice& lattice, double radius, std::span<const HeadArea> areas) {
    std::vector<Box> centres;
    for (const auto& [box, bounds, radii] : areas) {
        const Box part = intersectionOf(grown(box, radius), grown(bounds, radius / 2));
        if (!isEmpty(part) && radii.holds(radius)) {
            // Boxes nearer than a head frame would share most of their channels.
            addApart(centres, part, radius * kHeadFrameCells * kCellPixels / lattice.headPixels);
        }
    }
    return centres;
}

} // namespace

Tile Tile::around(const Lattice& lattice, const Circle& head) {
    return {lattice, gridAround(head.centre, head.radius / lattice.headPixels, 0)};
}

Circle Tile::headAt(int column, int row) const {
    return {{grid.x.at(std::int64_t{column} * kCellPixels), grid.y.at(std::int64_t{row} * lattice.rowPixels())},
            static_cast<double>(grid.y.step * lattice.headPixels) / kOnePixel};
}

void Tile::computeChannels(const Pyramid& pyramid, Channels& channels) const {
    constexpr int kBefore = -kHeadFrameCells * kCellPixels / 2;
    channels.compute(pyramid, {grid.x.from(kBefore), grid.y.from(kBefore)}, columns + kHeadFrameCells - 1,
                     (rows - 1) * lattice.rowCells + kHeadFrameCells);
}

RadiusRange radiiIn(const Box& region, const RadiusRange& wanted) {
    const auto [smallest, largest] = wanted;
    const double side = std::min(region.right - region.left, region.bottom - region.top);
    const double usual = std::clamp(side / 30, 12.0, 24.0);
    if (largest == 0) {
        return {smallest > 0 ? smallest : usual, kLargestHead * side};
    }
    return {smallest > 0 ? smallest : std::min(usual, largest), std::min<double>(largest, kMaxImageSide)};
}

std::vector<Tile> tilesFor(const Lattice& lattice, int width, int height, const RadiusRange& wanted) {
    const HeadArea whole{boxOfSize(width, height)};
    return tilesAt(lattice, width, height, radiiIn(whole.box, wanted), {&whole, 1});
}

std::vector<Tile> tilesAt(const Lattice& lattice, int width, int height, const RadiusRange& radii,
                          std::span<const HeadArea> areas) {
    const int cellsOnMaps = kBodyCells - lattice.windowFrameCells() + 1;
    const int maxColumns = lattice.maps == MapKind::Graded ? kMaxTileColumns : cellsOnMaps;
    const int maxRows = (lattice.maps == MapKind::Graded ? kMaxTileRows : cellsOnMaps) / lattice.rowCells;
    std::vector<Tile> tiles;
    // Each scale stands for the radii within half a step of its own.
    const double halfStep = std::sqrt(lattice.scaleStep());
    const double limit = std::min<double>(radii.largest, std::max(width, height)) * halfStep;
    double radius = std::clamp(std::sqrt(radii.smallest * radii.largest), radii.smallest, radii.smallest * halfStep);
    while (radius <= limit) {
        const std::int64_t step = stepFor(lattice, radius);
        for (const Box& box : centresFor(lattice, radius, areas)) {
            for (const Strip& down : stripsAlong(height, step, lattice.rowPixels(), box.top, box.bottom, maxRows)) {
                for (const Strip& across : stripsAlong(width, step, kCellPixels, box.left, box.right, maxColumns)) {
                    tiles.push_back({lattice, {across.axis, down.axis}, across.cells, down.cells});
                }
            }
        }
        radius *= lattice.scaleStep();
    }
    return tiles;
}

std::vector<Tile> fineTilesAround(const Lattice& lattice, const Circle& head) {
    // About a third of an octave, and nearly a radius.
    const int scales = lattice.scalesPerOctave * kFineScalesPerScale / 3;
    const int columns = (lattice.headPixels - 1) / kCellPixels;
    const int rows = columns / lattice.rowCells;
    std::vector<Tile> tiles;
    for (int scale = -scales; scale <= scales; ++scale) {
        const double radius =
            head.radius * std::pow(lattice.scaleStep(), static_cast<double>(scale) / kFineScalesPerScale);
        const Grid grid = Tile::around(lattice, {head.centre, radius}).grid;
        tiles.push_back({lattice,
                         {grid.x.from(std::int64_t{-columns} * kCellPixels),
                          grid.y.from(std::int64_t{-rows} * lattice.rowPixels())},
                         2 * columns + 1,
                         2 * rows + 1});
    }
    return tiles;
}

} // namespace fctf
