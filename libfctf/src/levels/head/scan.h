#pragma once

#include <vector>

#include "head/head_level.h"

namespace fctf {

struct HeadCell {
    int column = 0;
    int row = 0;
    int score = 0;

    bool operator==(const HeadCell&) const = default;
};

/// What the head level's features read of one tile, whichever kind they are.
class TileMaps {
public:
    void compute(const Pyramid& pyramid, const Tile& tile);

    /// Runs the head classifier on every cell, and gives those that no stage rejects, row by row. Every bound is
    /// lowered by `slack`, which may be a few nats.
    [[nodiscard]] std::vector<HeadCell> scan(const HeadLevel& level, int slack = 0) const;

    /// Writes each feature's response at one cell.
    void respond(std::span<const HeadFeature> features, const HeadCell& cell, std::uint8_t* responses) const;
    void respond(std::span<const PlacedHeadFeature> features, const HeadCell& cell, std::uint8_t* responses) const;

private:
    Tile tile_;
    Channels channels_;
    /// Large, and made only for the recipes that use it.
    std::optional<WindowMaps> maps_;
};

} // namespace fctf
