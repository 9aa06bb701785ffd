#include "resample.h"

#include <algorithm>

#include "buffer.h"
#include "parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "resample.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "blocks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fctf::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Eight outputs need at most sixteen inputs, which is what one byte shuffle can reach.
constexpr int kOutputsPerBlock = 8;
// Reading a row just after writing it would wait for the write.
constexpr int kRowsAtOnce = 8;

struct Tap {
    int first;
    int second;
    int secondWeight;
};

Tap tapOf(const Axis& axis, int output, int octave, int size) {
    const std::int64_t centre = (axis.origin + output * axis.step + axis.step / 2) >> octave;
    const std::int64_t position = std::clamp<std::int64_t>(centre - kOnePixel / 2, 0, (size - 1) * kOnePixel);
    const int first = static_cast<int>(position >> kPositionBits);
    constexpr int kDropped = kPositionBits - kBlendBits;
    return {first, std::min(first + 1, size - 1),
            static_cast<int>((position % kOnePixel + (1 << (kDropped - 1))) >> kDropped)};
}

template <class D> HWY_INLINE hn::Vec<D> blend(D d, hn::Vec<D> first, hn::Vec<D> second, hn::Vec<D> weight) {
    const auto change = hn::Add(hn::Mul(hn::Sub(second, first), weight), hn::Set(d, 1 << (kBlendBits - 1)));
    return hn::Add(first, hn::ShiftRight<kBlendBits>(change));
}

// From 16..235 to 0..255. What lies outside is clipped when the words become bytes.
template <class D> HWY_INLINE hn::Vec<D> inFullRange(D d, hn::Vec<D> limited) {
    const auto aboveBlack = hn::Sub(limited, hn::Set(d, 16));
    return hn::Add(aboveBlack, hn::ShiftRight<7>(hn::Add(hn::Mul(aboveBlack, hn::Set(d, 21)), hn::Set(d, 64))));
}

// The last vector overlaps the one before, since the caller's rows cannot be read past their end.
template <class D>
HWY_INLINE void blendRows(D d, const std::uint8_t* first, const std::uint8_t* second, int weight, int count,
                          std::uint8_t* out) {
    const hn::Rebind<std::uint8_t, D> bytes;
    const int lanes = static_cast<int>(hn::Lanes(d));
    if constexpr (hn::MaxLanes(D()) > 1) {
        if (count < lanes) {
            return blendRows(hn::Half<D>(), first, second, weight, count, out);
        }
    }
    const auto weights = hn::Set(d, static_cast<std::int16_t>(weight));
    for (int next = 0; next < count; next += lanes) {
        const int x = std::min(next, count - lanes);
        const auto mixed = blend(d, hn::PromoteTo(d, hn::LoadU(bytes, first + x)),
                                 hn::PromoteTo(d, hn::LoadU(bytes, second + x)), weights);
        hn::StoreU(hn::DemoteTo(bytes, mixed), bytes, out + x);
    }
}

struct Scratch {
    Buffer<int> starts;
    Buffer<std::uint8_t> shuffles;
    Buffer<std::int16_t> weights;
    Buffer<std::uint8_t> rows;
};

} // namespace

void resampleKernel(const GreyView& source, int octave, const Grid& grid, const GreyTarget& target, bool expandsRange) {
    const hn::ScalableTag<std::int16_t> d;
    const hn::Repartition<std::uint8_t, decltype(d)> pairs;
    const hn::Rebind<std::uint8_t, decltype(d)> bytes;
    const int lanes = static_cast<int>(hn::Lanes(d));
    const int width = target.width;
    const std::ptrdiff_t padded = roundUp(width, lanes);

    thread_local Scratch scratch;
    int* starts = scratch.starts.reserve(padded / kOutputsPerBlock);
    std::uint8_t* shuffles = scratch.shuffles.reserve(2 * padded);
    std::int16_t* weights = scratch.weights.reserve(padded);
    const int left = tapOf(grid.x, 0, octave, source.width).first;
    const int span = tapOf(grid.x, width - 1, octave, source.width).second + 1 - left;
    for (std::ptrdiff_t x = 0; x < padded; ++x) {
        const Tap tap = tapOf(grid.x, std::min(static_cast<int>(x), width - 1), octave, source.width);
        int& start = starts[x / kOutputsPerBlock];
        if (x % kOutputsPerBlock == 0) {
            start = tap.first - left;
        }
        shuffles[2 * x] = static_cast<std::uint8_t>(tap.first - left - start);
        shuffles[2 * x + 1] = static_cast<std::uint8_t>(tap.second - left - start);
        weights[x] = static_cast<std::int16_t>(tap.secondWeight);
    }

    const std::ptrdiff_t pitch = roundUp(span, kMaxVectorBytes);
    std::uint8_t* rows = scratch.rows.reserve(kRowsAtOnce * pitch);
    for (int top = 0; top < target.height; top += kRowsAtOnce) {
        const int count = std::min(kRowsAtOnce, target.height - top);
        for (int y = 0; y < count; ++y) {
            const Tap tap = tapOf(grid.y, top + y, octave, source.height);
            blendRows(d, source.data + tap.first * source.stride + left,
                      source.data + tap.second * source.stride + left, tap.secondWeight, span, rows + y * pitch);
        }
        for (int y = 0; y < count; ++y) {
            const std::uint8_t* row = rows + y * pitch;
            std::uint8_t* out = target.data + (top + y) * target.stride;
            for (std::ptrdiff_t x = 0; x < width; x += lanes) {
                const auto both =
                    hn::BitCast(d, hn::TableLookupBytes(loadBlocks<16>(pairs, row, starts + x / kOutputsPerBlock),
                                                        hn::Load(pairs, shuffles + 2 * x)));
                const auto low = hn::Set(d, 0xff);
                const auto mixed =
                    blend(d, hn::And(both, low), hn::And(hn::ShiftRight<8>(both), low), hn::Load(d, weights + x));
                hn::StoreU(hn::DemoteTo(bytes, expandsRange ? inFullRange(d, mixed) : mixed), bytes, out + x);
            }
        }
    }
}

// Whole vectors of a row; the last overlaps the one before. Returns how many outputs it wrote.
int halveKernel(const GreyView& source, const GreyTarget& target) {
    const hn::ScalableTag<std::uint8_t> d;
    const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(d));
    const int width = source.width / 2 >= lanes ? source.width / 2 : 0;
    for (int y = 0; y < target.height; ++y) {
        const std::uint8_t* upper = source.data + source.stride * 2 * y;
        const std::uint8_t* lower = 2 * y + 1 < source.height ? upper + source.stride : upper;
        const auto columns = [&](std::ptrdiff_t x) HWY_ATTR {
            return hn::AverageRound(hn::LoadU(d, upper + x), hn::LoadU(d, lower + x));
        };
        for (std::ptrdiff_t next = 0; next < width; next += lanes) {
            const std::ptrdiff_t x = std::min(next, width - lanes);
            const auto left = columns(2 * x);
            const auto right = columns(2 * x + lanes);
            hn::StoreU(hn::AverageRound(hn::ConcatEven(d, right, left), hn::ConcatOdd(d, right, left)), d,
                       target.data + y * target.stride + x);
        }
    }
    return width;
}

} // namespace fctf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fctf {

HWY_EXPORT(resampleKernel);
HWY_EXPORT(halveKernel);

void halve(const GreyView& source, const GreyTarget& target) {
    forBands(target.width, target.height, [&](int first, int rows) {
        const GreyView from{source.data + source.stride * 2 * first, source.width, source.height - 2 * first,
                            source.stride};
        const GreyTarget to{target.data + first * target.stride, target.width, rows, target.stride};
        const int done = HWY_DYNAMIC_DISPATCH(halveKernel)(from, to);
        if (done < to.width) {
            constexpr Axis kHalving{0, 2 * kOnePixel};
            resample(from, 0, {kHalving.from(done), kHalving}, {to.data + done, to.width - done, rows, to.stride});
        }
    });
}

void resample(const GreyView& source, int octave, const Grid& grid, const GreyTarget& target, bool expandsRange) {
    HWY_DYNAMIC_DISPATCH(resampleKernel)(source, octave, grid, target, expandsRange);
}

} // namespace fctf
#endif
