#include "head/tiles.h"

#include <algorithm>
#include <cmath>

#include "geometry/boxes.h"
#include "head/head_level.h"

namespace fctf {
namespace {

// Larger tiles fall out of the cache; smaller ones repeat more of their neighbours' channels.
constexpr int kMaxTileColumns = 330;
constexpr int kMaxTileRows = 125;

// A head this large, relative to the shorter side, fills the picture with its ears cut off.
constexpr double kLargestHead = 0.8;

constexpr double kScaleStep = 1.148698354997035;
static_assert(kScalesPerOctave == 5, "kScaleStep is the fifth root of 2");

std::int64_t stepFor(double radius) {
    return std::llround(radius / kHeadPixels * kOnePixel);
}

struct Strip {
    Axis axis;
    int cells;
};

// The cells from `low` to `high`. They are centred on the picture, so that its mirror image has the mirrored cells.
std::vector<Strip> stripsAlong(int size, std::int64_t step, double low, double high, int maxCells) {
    const std::int64_t length = size * kOnePixel;
    const std::int64_t pitch = kCellPixels * step;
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
        strips.push_back({axis.from((begin + first) * kCellPixels), static_cast<int>(cells * (i + 1) / count - first)});
    }
    return strips;
}

// A head on the edge of `bounds` raises alarms on both sides of it, and all are needed to place it.
std::vector<Box> centresFor(double radius, std::span<const Box> boxes, const Box& bounds) {
    std::vector<Box> centres;
    for (const Box& box : boxes) {
        const Box part = intersectionOf(grown(box, radius), grown(bounds, radius / 2));
        if (!isEmpty(part)) {
            // Boxes nearer than a head frame would share most of their channels.
            addApart(centres, part, radius * kHeadFrameCells * kCellPixels / kHeadPixels);
        }
    }
    return centres;
}

} // namespace

Tile Tile::around(const Circle& head) {
    const std::int64_t step = stepFor(head.radius);
    return {{{std::llround(head.centre.x * kOnePixel), step}, {std::llround(head.centre.y * kOnePixel), step}}};
}

Circle Tile::headAt(int column, int row) const {
    return {{grid.x.at(std::int64_t{column} * kCellPixels), grid.y.at(std::int64_t{row} * kCellPixels)},
            static_cast<double>(grid.y.step * kHeadPixels) / kOnePixel};
}

void Tile::computeChannels(const Pyramid& pyramid, Channels& channels) const {
    constexpr int kBefore = -kHeadFrameCells * kCellPixels / 2;
    channels.compute(pyramid, {grid.x.from(kBefore), grid.y.from(kBefore)}, columns + kHeadFrameCells - 1,
                     rows + kHeadFrameCells - 1);
}

bool RadiusRange::holds(double radius) const {
    return radius * kScaleStep >= smallest && radius <= largest * kScaleStep;
}

RadiusRange radiiFor(double width, double height, const RadiusRange& wanted) {
    const auto [smallest, largest] = wanted;
    const double side = std::min(width, height);
    const double usual = std::clamp(side / 30, 12.0, 24.0);
    if (largest == 0) {
        return {smallest > 0 ? smallest : usual, kLargestHead * side};
    }
    return {smallest > 0 ? smallest : std::min(usual, largest), std::min<double>(largest, kMaxImageSide)};
}

std::vector<Tile> tilesFor(int width, int height, const RadiusRange& wanted) {
    const Box whole = boxOfSize(width, height);
    return tilesAt(width, height, radiiFor(width, height, wanted), {&whole, 1}, whole);
}

std::vector<Tile> tilesAt(int width, int height, const RadiusRange& radii, std::span<const Box> boxes,
                          const Box& bounds) {
    std::vector<Tile> tiles;
    // Each scale stands for the radii within half a step of its own.
    const double limit = std::min<double>(radii.largest, std::max(width, height)) * std::sqrt(kScaleStep);
    double radius = radii.smallest;
    while (radius <= limit) {
        const std::int64_t step = stepFor(radius);
        for (const Box& box : centresFor(radius, boxes, bounds)) {
            for (const Strip& down : stripsAlong(height, step, box.top, box.bottom, kMaxTileRows)) {
                for (const Strip& across : stripsAlong(width, step, box.left, box.right, kMaxTileColumns)) {
                    tiles.push_back({{across.axis, down.axis}, across.cells, down.cells});
                }
            }
        }
        radius *= kScaleStep;
    }
    return tiles;
}

std::vector<Tile> fineTilesAround(const Circle& head) {
    constexpr int kScalesEachWay = 3;
    constexpr int kCellsEachWay = 5;
    constexpr int kBefore = -kCellsEachWay * kCellPixels;
    std::vector<Tile> tiles;
    for (int scale = -kScalesEachWay; scale <= kScalesEachWay; ++scale) {
        const double radius = head.radius * std::pow(kScaleStep, static_cast<double>(scale) / kFineScalesPerScale);
        const Grid grid = Tile::around({head.centre, radius}).grid;
        tiles.push_back({{grid.x.from(kBefore), grid.y.from(kBefore)}, 2 * kCellsEachWay + 1, 2 * kCellsEachWay + 1});
    }
    return tiles;
}

} // namespace fctf
