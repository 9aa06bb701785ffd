#include "head/tiles.h"

#include <algorithm>
#include <cmath>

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

// The cells are centred on the picture, so that its mirror image has the mirrored cells.
std::vector<Strip> stripsAlong(int size, std::int64_t step, int maxCells) {
    const std::int64_t length = size * kOnePixel;
    const std::int64_t cells = length / (kCellPixels * step) + 1;
    const Axis axis{length % (kCellPixels * step) / 2, step};
    const std::int64_t count = (cells + maxCells - 1) / maxCells;
    std::vector<Strip> strips;
    for (std::int64_t i = 0; i < count; ++i) {
        const std::int64_t first = cells * i / count;
        strips.push_back({axis.from(first * kCellPixels), static_cast<int>(cells * (i + 1) / count - first)});
    }
    return strips;
}

RadiusRange radiiFor(int width, int height, const RadiusRange& wanted) {
    const auto [smallest, largest] = wanted;
    const double side = std::min(width, height);
    const double usual = std::clamp(side / 30, 12.0, 24.0);
    if (largest == 0) {
        return {smallest > 0 ? smallest : usual, kLargestHead * side};
    }
    return {smallest > 0 ? smallest : std::min(usual, largest), std::min<double>(largest, std::max(width, height))};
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

std::vector<Tile> tilesFor(int width, int height, const RadiusRange& wanted) {
    const RadiusRange radii = radiiFor(width, height, wanted);
    std::vector<Tile> tiles;
    // Each scale stands for the radii within half a step of its own.
    const double limit = radii.largest * std::sqrt(kScaleStep);
    double radius = radii.smallest;
    while (radius <= limit) {
        const std::int64_t step = stepFor(radius);
        for (const Strip& down : stripsAlong(height, step, kMaxTileRows)) {
            for (const Strip& across : stripsAlong(width, step, kMaxTileColumns)) {
                tiles.push_back({{across.axis, down.axis}, across.cells, down.cells});
            }
        }
        radius *= kScaleStep;
    }
    return tiles;
}

} // namespace fctf
