#include "motion_gate.h"

#include <cstdlib>
#include <utility>

#include "geometry.h"
#include "grey.h"
#include "pyramid.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "motion_gate.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fctf::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Sums whole vectors of columns from `x` on, and returns where it stopped.
template <class D>
HWY_INLINE int sumStrips(D d, const std::uint8_t* top, std::ptrdiff_t stride, int rows, int x, int end,
                         std::uint64_t* strips) {
    const hn::Repartition<std::uint64_t, D> wide;
    for (const int lanes = static_cast<int>(hn::Lanes(d)); x + lanes <= end; x += lanes) {
        auto sum = hn::Zero(wide);
        for (int y = 0; y < rows; ++y) {
            sum = hn::Add(sum, hn::SumsOf8(hn::LoadU(d, top + y * stride + x)));
        }
        hn::StoreU(sum, wide, strips + x / kSumColumns);
    }
    return x;
}

} // namespace

void sumBlocksKernel(const GreyView& picture, int blockWidth, int blockHeight, int* sums) {
    const std::ptrdiff_t columns = picture.width / blockWidth;
    const std::ptrdiff_t stripsPerBlock = blockWidth / kSumColumns;
    const int end = picture.width / blockWidth * blockWidth;
    thread_local Buffer<std::uint64_t> scratch;
    std::uint64_t* strips = scratch.reserve(columns * stripsPerBlock);
    for (int y = 0; y + blockHeight <= picture.height; y += blockHeight, sums += columns) {
        const std::uint8_t* top = picture.data + y * picture.stride;
        const int done = sumStrips(hn::ScalableTag<std::uint8_t>(), top, picture.stride, blockHeight, 0, end, strips);
        sumStrips(hn::FixedTag<std::uint8_t, kSumColumns>(), top, picture.stride, blockHeight, done, end, strips);
        for (std::ptrdiff_t strip = 0; strip < stripsPerBlock; ++strip) {
            for (std::ptrdiff_t column = 0; column < columns; ++column) {
                sums[column] += static_cast<int>(strips[column * stripsPerBlock + strip]);
            }
        }
    }
}

} // namespace fctf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fctf {
namespace {

// This many rows of a block are enough to average the sensor's noise away, except in the dark.
constexpr int kRowsRead = 4;

// The change in a block's mean grey level that counts: the least for a clean picture, the most for a noisy one.
// In a dark picture they are levels after brightening.
constexpr int kLeastChange = 3;
constexpr int kMostChange = 14;

// Changes nearer than this many blocks are searched as one, as their tiles would overlap anyway.
constexpr double kJoiningGap = 4;

// At a cut most of the blocks change, or a good share more than in the frame before; and unlike when the light
// changes or the camera shakes, their levels then say little about what they were.
constexpr double kShareOfACut = 0.75;
constexpr double kRiseAtACut = 0.25;
constexpr double kCorrelationAtACut = 0.5;

struct Correlation {
    double count = 0;
    double x = 0;
    double y = 0;
    double xx = 0;
    double xy = 0;
    double yy = 0;

    void add(double a, double b) { *this = {count + 1, x + a, y + b, xx + a * a, xy + a * b, yy + b * b}; }
    [[nodiscard]] bool exceeds(double limit) const {
        return count * xy - x * y > limit * std::sqrt((count * xx - x * x) * (count * yy - y * y));
    }
};

} // namespace

HWY_EXPORT(sumBlocksKernel);

void sumBlocks(const GreyView& picture, int blockWidth, int blockHeight, std::vector<int>& sums) {
    sums.assign(static_cast<std::size_t>(picture.width / blockWidth) * (picture.height / blockHeight), 0);
    HWY_DYNAMIC_DISPATCH(sumBlocksKernel)(picture, blockWidth, blockHeight, sums.data());
}

void MotionGate::watch(const SearchArea& area, double smallestRadius) {
    area_ = area;
    usual_ = {smallestRadius < 20 ? kSumColumns : 2 * kSumColumns, kRowsRead};
    listWatched();
}

void MotionGate::listWatched() {
    watched_.resize(reference_.size());
    for (std::size_t block = 0; block < watched_.size(); ++block) {
        const Box part = intersectionOf(boxOf(block), area_.bounds());
        watched_[block] = !isEmpty(part) && area_.allows(centreOf(part));
    }
    watchesAny_ = std::ranges::count(watched_, true) > 0;
}

Box MotionGate::boxOf(std::size_t block) const {
    const auto [row, column] = std::div(static_cast<int>(block), columns_);
    const double side = blocks_.side;
    return {column * side, row * side, (column + 1) * side, (row + 1) * side};
}

GreyView MotionGate::sum(const ImageView& frame, std::vector<int>& sums) {
    const GreyView rows = toGrey(everyNthRow(frame, blocks_.side / blocks_.rowsRead), grey_);
    sumBlocks(rows, blocks_.side, blocks_.rowsRead, sums);
    return rows;
}

// The quietest quarter of the blocks shows the noise, even while much of the picture moves. For Gaussian
// noise this is then over five standard deviations.
int MotionGate::threshold(double level) const {
    constexpr std::size_t kProbes = 256;
    constexpr double kQuartilesToThreshold = 18;
    std::array<int, kProbes> changes{};
    for (std::size_t i = 0; i < kProbes; ++i) {
        const std::size_t block = (2 * i + 1) * sums_.size() / (2 * kProbes);
        changes[i] = std::abs(sums_[block] - reference_[block]);
    }
    std::ranges::nth_element(changes, changes.begin() + kProbes / 4);
    const double unit = level * blocks_.side * blocks_.rowsRead;
    return static_cast<int>(
        std::clamp(kQuartilesToThreshold * changes[kProbes / 4], kLeastChange * unit, kMostChange * unit));
}

Changes MotionGate::compare(double level) {
    const int limit = threshold(level);
    Changes changes;
    Correlation changed;
    for (std::size_t block = 0; block < sums_.size(); ++block) {
        if (std::abs(sums_[block] - reference_[block]) > limit) {
            changed.add(std::exchange(reference_[block], sums_[block]), sums_[block]);
            if (watched_[block]) {
                addApart(changes.boxes, boxOf(block), kJoiningGap * blocks_.side);
            }
        }
    }
    const double share = changed.count / static_cast<double>(sums_.size());
    changes.cut = share > std::min(kShareOfACut, lastShare_ + kRiseAtACut) && !changed.exceeds(kCorrelationAtACut);
    lastShare_ = share;
    return changes;
}

Changes MotionGate::changesIn(const ImageView& frame) {
    const std::optional<Brightening> dark = Brightening::of(sum(frame, sums_), frame.limitedRange);
    const double level = (frame.limitedRange ? 219.0 / 255 : 1) / (dark ? dark->gain() : 1);
    Changes changes = reference_.empty() ? Changes() : compare(level);
    if (!watchesAny_) {
        changes.boxes = {boxOfSize(frame.width, frame.height)};
    }
    // New blocks start from a frame that the old ones have compared, so that no change is missed or made up.
    if (const Blocks wanted = dark ? Blocks{2 * kSumColumns, 2 * kSumColumns} : usual_;
        wanted != blocks_ || reference_.empty()) {
        blocks_ = wanted;
        columns_ = frame.width / blocks_.side;
        sum(frame, reference_);
        listWatched();
    }
    return changes;
}

} // namespace fctf
#endif
