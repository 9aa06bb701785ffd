#pragma once

#include <span>

#include "head/scan.h"
#include "head/tiles.h"

namespace fctf {

/// What the head level's features read of one tile, whichever kind they are.
class TileMaps {
public:
    void compute(const Pyramid& pyramid, const Tile& tile);

    /// As scanHeads() does.
    [[nodiscard]] std::vector<HeadCell> scan(const HeadLevel& level, int slack = 0) const;

    /// Writes each feature's response at one cell.
    void respond(std::span<const HeadFeature> features, const HeadCell& cell, std::uint8_t* responses) const;
    void respond(std::span<const PlacedHeadFeature> features, const HeadCell& cell, std::uint8_t* responses) const;

private:
    [[nodiscard]] std::vector<HeadCell> scanWindows(const Cascade<PoseFeature>& cascade, int slack) const;

    Tile tile_;
    Channels channels_;
    WindowMaps maps_;
};

} // namespace fctf
