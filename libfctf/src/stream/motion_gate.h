#pragma once

#include <vector>

#include "buffer.h"
#include "layout.h"

namespace fctf {

inline constexpr int kSumColumns = 8;

/// The sum of each whole block of pixels, row by row. `blockWidth` is a multiple of kSumColumns.
void sumBlocks(const GreyView& picture, int blockWidth, int blockHeight, std::vector<int>& sums);

struct Changes {
    /// In stored pixels, around the watched blocks that have changed; the whole of a first frame.
    std::vector<Box> boxes;
    /// Whether so much changed at once, anywhere in the frame, that this may be another scene.
    bool cut = false;
};

/// Tells where frames of one size change. Each block is compared with what it was when it last changed, not
/// with the frame before, so that slow change adds up.
class MotionGate {
public:
    /// Comes before the first frame. A later call loses nothing that the gate knows of the frames so far.
    void watch(const SearchArea& area, double smallestRadius);

    Changes changesIn(const ImageView& frame);

private:
    struct Blocks {
        int side = 2 * kSumColumns;
        int rowsRead = 1;

        bool operator==(const Blocks&) const = default;
    };

    /// Returns the rows that it read.
    GreyView sum(const ImageView& frame, std::vector<int>& sums);
    /// `level` is what one level of the searched picture is in the frame's own.
    Changes compare(double level);
    [[nodiscard]] int threshold(double level) const;
    [[nodiscard]] Box boxOf(std::size_t block) const;
    void listWatched();

    SearchArea area_;
    /// For frames that are not dark.
    Blocks usual_;
    /// Those of `reference_`.
    Blocks blocks_;
    int columns_ = 0;
    std::vector<int> reference_;
    std::vector<bool> watched_;
    bool watchesAny_ = false;
    /// Of the blocks, how many changed in the frame before.
    double lastShare_ = 0;
    std::vector<int> sums_;
    Buffer<std::uint8_t> grey_;
};

} // namespace fctf
