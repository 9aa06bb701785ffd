#pragma once

#include <span>
#include <vector>

#include "head/clusters.h"
#include "head/head_level.h"
#include "head/tiles.h"

namespace fctf {

/// The first level of the hierarchy, with the tiles spread over the threads of the current arena.
std::vector<HeadCluster> findHeads(const HeadLevel& level, const Pyramid& pyramid, std::span<const Tile> tiles,
                                   int slack = 0);

} // namespace fctf
