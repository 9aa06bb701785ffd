#include "turning.h"

#include <algorithm>

#include "geometry.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "turning.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fctf::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kBlock = 16;
using Row = hn::FixedTag<std::uint8_t, kBlock>;

// Four perfect shuffles of the rows exchange the four bits of the row number with those of the column.
HWY_INLINE void transposeBlock(const std::uint8_t* in, std::ptrdiff_t inStride, std::uint8_t* out,
                               std::ptrdiff_t outStride) {
    const Row d;
    // A std::array's constructor would be compiled for no particular instruction set.
    hn::Vec<Row> rows[2][kBlock]; // NOLINT(modernize-avoid-c-arrays)
    for (int row = 0; row < kBlock; ++row) {
        rows[0][row] = hn::LoadU(d, in + row * inStride);
    }
    for (int round = 0; round < 4; ++round) {
        const auto* before = rows[round % 2];
        auto* after = rows[1 - round % 2];
        for (std::size_t row = 0; row < kBlock / 2; ++row) {
            after[2 * row] = hn::InterleaveLower(d, before[row], before[row + kBlock / 2]);
            after[2 * row + 1] = hn::InterleaveUpper(d, before[row], before[row + kBlock / 2]);
        }
    }
    for (int row = 0; row < kBlock; ++row) {
        hn::StoreU(rows[0][row], d, out + row * outStride);
    }
}

} // namespace

void transposeKernel(const GreyView& in, std::uint8_t* out, std::ptrdiff_t stride) {
    const int block = std::min(in.width, in.height) >= kBlock ? kBlock : 1;
    for (int top = 0; top < in.height; top += block) {
        for (int left = 0; left < in.width; left += block) {
            // The last blocks overlap those before them.
            const int x = std::min(left, in.width - block);
            const int y = std::min(top, in.height - block);
            if (block == kBlock) {
                transposeBlock(in.data + y * in.stride + x, in.stride, out + x * stride + y, stride);
            } else {
                out[x * stride + y] = in.data[y * in.stride + x];
            }
        }
    }
}

void mirrorKernel(const GreyView& in, std::uint8_t* out, std::ptrdiff_t stride) {
    for (int y = 0; y < in.height; ++y) {
        const std::uint8_t* HWY_RESTRICT last = in.data + y * in.stride + in.width - 1;
        std::uint8_t* HWY_RESTRICT row = out + y * stride;
        for (std::ptrdiff_t x = 0, width = in.width; x < width; ++x) {
            row[x] = last[-x];
        }
    }
}

} // namespace fctf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fctf {
namespace {

GreyView bottomUp(const GreyView& view) {
    return {view.data + (view.height - 1) * view.stride, view.width, view.height, -view.stride};
}

} // namespace

HWY_EXPORT(transposeKernel);
HWY_EXPORT(mirrorKernel);

GreyView turnUpright(const GreyView& stored, Orientation orientation, Buffer<std::uint8_t>& storage) {
    const Turn turn(orientation);
    GreyView view = stored;
    if (turn.swaps || turn.reversesX) {
        view.width = turn.swaps ? stored.height : stored.width;
        view.height = turn.swaps ? stored.width : stored.height;
        view.stride = roundUp(view.width, kMaxVectorBytes);
        std::uint8_t* pixels = storage.reserve(view.stride * view.height);
        view.data = pixels;
        if (turn.swaps) {
            HWY_DYNAMIC_DISPATCH(transposeKernel)(turn.reversesX ? bottomUp(stored) : stored, pixels, view.stride);
        } else {
            HWY_DYNAMIC_DISPATCH(mirrorKernel)(stored, pixels, view.stride);
        }
    }
    return turn.reversesY ? bottomUp(view) : view;
}

} // namespace fctf
#endif
