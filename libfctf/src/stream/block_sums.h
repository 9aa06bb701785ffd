#pragma once

#include <cstdint>
#include <vector>

#include <fctf/image.h>

namespace fctf {

inline constexpr int kSumColumns = 8;

/// The sum of each whole block of pixels, row by row. `blockWidth` is a multiple of kSumColumns.
void sumBlocks(const GreyView& picture, int blockWidth, int blockHeight, std::vector<int>& sums);

} // namespace fctf
