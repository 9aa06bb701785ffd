#pragma once

#include <span>
#include <vector>

#include "head/tiles.h"
#include "model/hierarchy.h"

namespace fctf {

/// Searches the tiles for heads and the heads for bellies, on the threads of the current arena.
/// The threshold only saves work: the result is that of threshold 0, less the cats that score under it.
std::vector<Cat> findCats(const Hierarchy& hierarchy, const Pyramid& pyramid, std::span<const Tile> tiles,
                          double threshold);

} // namespace fctf
