#include "motion_gate.h"

#include <cstdlib>

#include "block_sums.h"
#include "geometry.h"
#include "grey.h"
#include "layout.h"

namespace fctf {
namespace {

// This many rows of a block are enough to average the sensor's noise away.
constexpr int kRowsRead = 4;

// The change in a block's mean grey level that counts: the least for a clean picture, the most for a noisy one.
constexpr int kLeastChange = 3;
constexpr int kMostChange = 14;

// Changes nearer than this many blocks are searched as one, as their tiles would overlap anyway.
constexpr double kJoiningGap = 4;

} // namespace

MotionGate::MotionGate(int width, int height, const SearchArea& area, double smallestRadius)
    : side_(smallestRadius < 20 ? kSumColumns : 2 * kSumColumns), columns_(width / side_),
      frame_(boxOfSize(width, height)) {
    const auto blocks = static_cast<std::uint32_t>(columns_ * (height / side_));
    for (std::uint32_t block = 0; block < blocks; ++block) {
        const Box part = intersectionOf(boxOf(block), area.bounds());
        if (!isEmpty(part) && area.allows({(part.left + part.right) / 2, (part.top + part.bottom) / 2})) {
            watched_.push_back(block);
        }
    }
}

Box MotionGate::boxOf(std::size_t block) const {
    const auto [row, column] = std::div(static_cast<int>(block), columns_);
    const double side = side_;
    return {column * side, row * side, (column + 1) * side, (row + 1) * side};
}

// The quietest quarter of the blocks shows the noise, even while much of the picture moves. For Gaussian
// noise this is then over five standard deviations.
int MotionGate::threshold(bool limitedRange) const {
    constexpr std::size_t kProbes = 256;
    constexpr int kQuartilesToThreshold = 18;
    std::array<int, kProbes> changes{};
    for (std::size_t i = 0; i < kProbes; ++i) {
        const std::size_t block = (2 * i + 1) * sums_.size() / (2 * kProbes);
        changes[i] = std::abs(sums_[block] - reference_[block]);
    }
    std::ranges::nth_element(changes, changes.begin() + kProbes / 4);
    const int oneLevel = side_ * kRowsRead * (limitedRange ? 219 : 255) / 255;
    return std::clamp(kQuartilesToThreshold * changes[kProbes / 4], kLeastChange * oneLevel, kMostChange * oneLevel);
}

std::vector<Box> MotionGate::changesIn(const ImageView& frame) {
    sumBlocks(toGrey(everyNthRow(frame, side_ / kRowsRead), grey_), side_, kRowsRead, sums_);
    if (reference_.empty() || watched_.empty()) {
        reference_ = sums_;
        return {frame_};
    }
    const int limit = threshold(frame.limitedRange);
    std::vector<Box> changes;
    for (const std::uint32_t block : watched_) {
        if (std::abs(sums_[block] - reference_[block]) > limit) {
            reference_[block] = sums_[block];
            addApart(changes, boxOf(block), kJoiningGap * side_);
        }
    }
    return changes;
}

} // namespace fctf
