#include "head/tile_maps.h"

#include "ferns.h"
#include "pose_responses.h"

namespace fctf {

void TileMaps::compute(const Pyramid& pyramid, const Tile& tile) {
    tile_ = tile;
    if (tile.lattice.maps == MapKind::Graded) {
        tile.computeChannels(pyramid, channels_);
        return;
    }
    // A map's cell is a pose cell, of twice as many pixels.
    const auto finer = [&](const Axis& axis) {
        return Axis{axis.from(-std::int64_t{tile.lattice.windowFrameCells()} * kCellPixels / 2).origin,
                    axis.step * kCellPixels / kMapCellPixels};
    };
    maps_.computeBinary(pyramid, {finer(tile.grid.x), finer(tile.grid.y)},
                        std::max(tile.columns - 1, (tile.rows - 1) * tile.lattice.rowCells) +
                            tile.lattice.windowFrameCells());
}

std::vector<HeadCell> TileMaps::scan(const HeadLevel& level, int slack) const {
    return level.lattice.maps == MapKind::Graded ? scanHeads(level, channels_, tile_.columns, tile_.rows, slack)
                                                 : scanWindows(level.windows, slack);
}

std::vector<HeadCell> TileMaps::scanWindows(const Cascade<PoseFeature>& cascade, int slack) const {
    const int rowStride = WindowMaps::kStride * tile_.lattice.rowCells;
    CellScores alive;
    for (int cell = 0; cell < tile_.columns * tile_.rows; ++cell) {
        alive.cells.push_back(static_cast<std::uint16_t>(cell / tile_.columns * rowStride + cell % tile_.columns));
    }
    alive.scores.resize(alive.cells.size());
    for (auto stage = cascade.begin(); stage != cascade.end() && !alive.cells.empty(); ++stage) {
        alive.add(*stage, [&](const PoseFeature& feature, int /*index*/, std::uint8_t* responses) {
            respondShifted(maps_, feature.kind, placeOnHead(feature, tile_.lattice.windowFrameCells()).place,
                           alive.cells, responses);
        });
        alive.dropUnder(stage->bound - slack);
    }
    std::vector<HeadCell> cells;
    for (std::size_t i = 0; i < alive.cells.size(); ++i) {
        cells.push_back({alive.cells[i] % rowStride, alive.cells[i] / rowStride, alive.scores[i]});
    }
    return cells;
}

void TileMaps::respond(std::span<const HeadFeature> features, const HeadCell& cell,
                       std::uint8_t* __restrict responses) const {
    const std::uint8_t* frame =
        channels_.plane(0) + channels_.offsetOf(0, cell.column, cell.row * tile_.lattice.rowCells);
    for (const HeadFeature& feature : features) {
        *responses++ = frame[feature.offsetIn(channels_)];
    }
}

void TileMaps::respond(std::span<const PlacedHeadFeature> features, const HeadCell& cell,
                       std::uint8_t* responses) const {
    const auto shift =
        static_cast<std::uint16_t>(cell.row * tile_.lattice.rowCells * WindowMaps::kStride + cell.column);
    for (const auto& [kind, place] : features) {
        respondShifted(maps_, kind, place, {&shift, 1}, responses++);
    }
}

} // namespace fctf
