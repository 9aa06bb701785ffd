#pragma once

#include <span>
#include <vector>

#include "examination.h"

namespace fctf {

/// Every level after the first, on the threads of the current arena. The threshold only saves work:
/// the result is that of threshold 0, less the cats that score under it.
std::vector<Cat> posesOf(const Hierarchy& hierarchy, const Pyramid& pyramid, std::span<const HeadCluster> clusters,
                         const HeadFilter& wanted, double threshold);

} // namespace fctf
