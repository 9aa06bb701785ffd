#include "block_sums.h"

#include "buffer.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "block_sums.cpp"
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

HWY_EXPORT(sumBlocksKernel);

void sumBlocks(const GreyView& picture, int blockWidth, int blockHeight, std::vector<int>& sums) {
    sums.assign(static_cast<std::size_t>(picture.width / blockWidth) * (picture.height / blockHeight), 0);
    HWY_DYNAMIC_DISPATCH(sumBlocksKernel)(picture, blockWidth, blockHeight, sums.data());
}

} // namespace fctf
#endif
