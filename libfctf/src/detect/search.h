#pragma once

#include <span>
#include <vector>

#include "head/tiles.h"
#include "model/hierarchy.h"

namespace fctf {

/// Searches the heads for bellies, on the threads of the current arena. The threshold only saves work:
/// the result is that of threshold 0, less the cats that score under it.
std::vector<Cat> posesOf(const Hierarchy& hierarchy, const Pyramid& pyramid, std::vector<HeadCluster> heads,
                         double threshold);

/// The whole hierarchy, on the heads of these tiles.
std::vector<Cat> findCats(const Hierarchy& hierarchy, const Pyramid& pyramid, std::span<const Tile> tiles,
                          double threshold);

} // namespace fctf
