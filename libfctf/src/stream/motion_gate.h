#pragma once

#include <vector>

#include "buffer.h"
#include "layout.h"

namespace fctf {

/// Tells where frames of one size change. Each block is compared with what it was when it last changed, not
/// with the frame before, so that slow change adds up.
class MotionGate {
public:
    MotionGate(int width, int height, const SearchArea& area, double smallestRadius);

    /// Boxes, in stored pixels, around the blocks of the area that have changed; all of them for a first frame.
    std::vector<Box> changesIn(const ImageView& frame);

private:
    [[nodiscard]] int threshold(bool limitedRange) const;
    [[nodiscard]] Box boxOf(std::size_t block) const;

    int side_;
    int columns_;
    Box frame_;
    std::vector<std::uint32_t> watched_;
    std::vector<int> reference_;
    std::vector<int> sums_;
    Buffer<std::uint8_t> grey_;
};

} // namespace fctf
