#include "pyramid.h"

#include <algorithm>

namespace fctf {

void Pyramid::build(const GreyView& picture, bool limitedRange) {
    limitedRange_ = limitedRange;
    octaves_.assign(1, picture);
    while (octaves_.back().width > 1 || octaves_.back().height > 1) {
        const GreyView larger = octaves_.back();
        const int width = (larger.width + 1) / 2;
        const int height = (larger.height + 1) / 2;
        const std::ptrdiff_t stride = width + kMaxVectorBytes / 2;
        storage_.resize(std::max(storage_.size(), octaves_.size()));
        std::uint8_t* pixels = storage_[octaves_.size() - 1].reserve(stride * height);
        halve(larger, {pixels, width, height, stride});
        octaves_.push_back({pixels, width, height, stride});
    }
}

void Pyramid::sample(const Grid& grid, const GreyTarget& target) const {
    // The last octave is one pixel, so it serves for any longer step.
    int octave = 0;
    while (std::max(grid.x.step, grid.y.step) > (2 * kOnePixel) << octave && octave + 1 < std::ssize(octaves_)) {
        ++octave;
    }
    resample(octaves_[octave], octave, grid, target, limitedRange_);
}

} // namespace fctf
