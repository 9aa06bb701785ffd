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

/// Runs the head classifier on every cell of a tile, and gives those that no stage rejects, row by row.
/// Every bound is lowered by `slack`, which may be a few nats.
std::vector<HeadCell> scanHeads(const HeadLevel& level, const Channels& channels, int columns, int rows, int slack = 0);

} // namespace fctf
