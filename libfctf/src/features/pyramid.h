#pragma once

#include <vector>

#include "buffer.h"
#include "resample.h"

namespace fctf {

/// A picture and its halvings, from which any part can be read at any scale.
class Pyramid {
public:
    /// `picture` must not be empty, and must outlive the reads.
    /// A limited range is expanded as it is read, which spares a pass over the whole picture.
    void build(const GreyView& picture, bool limitedRange = false);

    void sample(const Grid& grid, const GreyTarget& target) const;

    [[nodiscard]] int width() const { return octaves_.front().width; }
    [[nodiscard]] int height() const { return octaves_.front().height; }

private:
    bool limitedRange_ = false;
    std::vector<GreyView> octaves_;
    std::vector<Buffer<std::uint8_t>> storage_;
};

} // namespace fctf
