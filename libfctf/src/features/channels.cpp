#include "channels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "channels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Every pass treats a plane as one long row, so that narrow tiles fill their vectors too. What wraps round
// from one row to the next lands in the margin, which nothing reads.
HWY_BEFORE_NAMESPACE();
namespace fctf::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Bytes = hn::ScalableTag<std::uint8_t>;
using Words = hn::ScalableTag<std::int16_t>;
using HalfBytes = hn::Rebind<std::uint8_t, Words>;
using ByteVec = hn::Vec<Bytes>;
using WordVec = hn::Vec<Words>;
constexpr std::ptrdiff_t kByteLanes = hn::MaxLanes(Bytes());
constexpr std::ptrdiff_t kWordLanes = hn::MaxLanes(Words());
constexpr int kContrastReach = kContrastSide / 2;
constexpr int kContrastArea = kContrastSide * kContrastSide;

struct Planes {
    std::uint8_t* first;
    std::ptrdiff_t size;
    std::ptrdiff_t stride;
    std::ptrdiff_t cells;

    std::uint8_t* operator[](int plane) const { return first + plane * size; }
    /// A cell's four pixels wait in planes that pooling fills later.
    [[nodiscard]] std::uint8_t* corner(int x, int y) const { return (*this)[planeOf(2 * y + x, 1)]; }
};

void splitCorners(const std::uint8_t* pixels, const Planes planes) {
    const Bytes d;
    for (std::ptrdiff_t y = 0; y < kCellPixels * planes.cells / planes.stride; ++y) {
        const std::uint8_t* row = pixels + y * kCellPixels * planes.stride;
        std::uint8_t* left = planes.corner(0, static_cast<int>(y % 2)) + y / 2 * planes.stride;
        std::uint8_t* right = left + planes.size;
        for (std::ptrdiff_t x = 0; x < planes.stride; x += kByteLanes) {
            const ByteVec lower = hn::LoadU(d, row + 2 * x);
            const ByteVec upper = hn::LoadU(d, row + 2 * x + kByteLanes);
            hn::StoreU(hn::ConcatEven(d, upper, lower), d, left + x);
            hn::StoreU(hn::ConcatOdd(d, upper, lower), d, right + x);
        }
    }
}

struct Pixel {
    ByteVec east, south, west, north; // how much brighter it is that way, or 0
    ByteVec across, down;             // the sizes of the two derivatives
    ByteVec centre, surround;
};

HWY_INLINE Pixel pixelOf(ByteVec centre, ByteVec left, ByteVec right, ByteVec above, ByteVec below) {
    const ByteVec east = hn::SaturatedSub(right, left);
    const ByteVec south = hn::SaturatedSub(below, above);
    const ByteVec west = hn::SaturatedSub(left, right);
    const ByteVec north = hn::SaturatedSub(above, below);
    return {east,
            south,
            west,
            north,
            hn::Or(east, west),
            hn::Or(south, north),
            centre,
            hn::AverageRound(hn::AverageRound(left, right), hn::AverageRound(above, below))};
}

// A gradient is the sum of a step along an axis and one along a diagonal: these are its two edge strengths.
template <int Channel> HWY_INLINE ByteVec strength(const Pixel& p) {
    switch (Channel) {
    case 0:
        return hn::SaturatedSub(p.east, p.down);
    case 1:
        return hn::Min(p.east, p.south);
    case 2:
        return hn::SaturatedSub(p.south, p.across);
    case 3:
        return hn::Min(p.south, p.west);
    case 4:
        return hn::SaturatedSub(p.west, p.down);
    case 5:
        return hn::Min(p.west, p.north);
    case 6:
        return hn::SaturatedSub(p.north, p.across);
    case 7:
        return hn::Min(p.north, p.east);
    case kMagnitudeChannel:
        return hn::Max(p.across, p.down);
    case kBrightSpotChannel:
        return hn::SaturatedSub(p.centre, p.surround);
    default:
        return hn::SaturatedSub(p.surround, p.centre);
    }
}

template <int Channel = 0>
HWY_INLINE void storeStrengths(const Pixel& a, const Pixel& b, const Pixel& c, const Pixel& e, const Planes& planes,
                               std::ptrdiff_t cell) {
    // Half the sum over the cell keeps faint edges, and clips only the very strongest.
    ByteVec value = hn::AverageRound(hn::SaturatedAdd(strength<Channel>(a), strength<Channel>(b)),
                                     hn::SaturatedAdd(strength<Channel>(c), strength<Channel>(e)));
    if constexpr (Channel == kMagnitudeChannel) {
        hn::Store(value, Bytes(), planes[Channels::kContrastPlane] + cell);
        value = hn::AverageRound(value, hn::Zero(Bytes()));
    }
    hn::Store(value, Bytes(), planes[Channel] + cell);
    if constexpr (Channel + 1 < kShadeChannel) {
        storeStrengths<Channel + 1>(a, b, c, e, planes, cell);
    }
}

void measureEdges(const Planes planes) {
    const Bytes d;
    const std::ptrdiff_t row = planes.stride;
    for (std::ptrdiff_t cell = 0; cell < planes.cells; cell += kByteLanes) {
        const auto at = [&](int x, int y, std::ptrdiff_t offset)
                            HWY_ATTR { return hn::LoadU(d, planes.corner(x, y) + cell + offset); };
        const ByteVec topLeft = at(0, 0, 0);
        const ByteVec topRight = at(1, 0, 0);
        const ByteVec bottomLeft = at(0, 1, 0);
        const ByteVec bottomRight = at(1, 1, 0);
        storeStrengths(pixelOf(topLeft, at(1, 0, -1), topRight, at(0, 1, -row), bottomLeft),
                       pixelOf(topRight, topLeft, at(0, 0, 1), at(1, 1, -row), bottomRight),
                       pixelOf(bottomLeft, at(1, 1, -1), bottomRight, topLeft, at(0, 0, row)),
                       pixelOf(bottomRight, bottomLeft, at(0, 1, 1), topRight, at(1, 0, row)), planes, cell);
        hn::Store(hn::AverageRound(hn::AverageRound(topLeft, topRight), hn::AverageRound(bottomLeft, bottomRight)), d,
                  planes[Channels::kGreyPlane] + cell);
    }
}

HWY_INLINE WordVec widen(const std::uint8_t* bytes) {
    return hn::PromoteTo(Words(), hn::LoadU(HalfBytes(), bytes));
}

HWY_INLINE void storeResponse(WordVec value, std::uint8_t* out) {
    hn::StoreU(hn::DemoteTo(HalfBytes(), hn::Min(value, hn::Set(Words(), kMaxResponse))), HalfBytes(), out);
}

void sumColumns(const std::uint8_t* plane, const Planes planes, std::int16_t* sums) {
    for (std::ptrdiff_t cell = 0; cell < planes.cells; cell += kWordLanes) {
        WordVec sum = hn::Zero(Words());
        for (int y = -kContrastReach; y <= kContrastReach; ++y) {
            sum = hn::Add(sum, widen(plane + cell + y * planes.stride));
        }
        hn::Store(sum, Words(), sums + cell);
    }
}

HWY_INLINE WordVec sumRow(const std::int16_t* sums) {
    WordVec sum = hn::Zero(Words());
    for (int x = -kContrastReach; x <= kContrastReach; ++x) {
        sum = hn::Add(sum, hn::LoadU(Words(), sums + x));
    }
    return sum;
}

// The factor, in 512ths, that brings the local mean to kMeanResponse. IEEE division is the same everywhere.
HWY_INLINE WordVec gainFor(WordVec contrastSum) {
    const hn::Repartition<std::int32_t, Words> ints;
    const hn::Repartition<float, Words> floats;
    const auto pairs = hn::BitCast(ints, hn::Add(contrastSum, hn::Set(Words(), kContrastFloor * kContrastArea)));
    const auto divide = [&](auto divisor) HWY_ATTR {
        const auto scale = hn::Set(floats, 512.0F * kMeanResponse * kContrastArea);
        return hn::ConvertTo(ints, hn::Div(scale, hn::ConvertTo(floats, divisor)));
    };
    return hn::BitCast(Words(), hn::Or(divide(hn::And(pairs, hn::Set(ints, 0xffff))),
                                       hn::ShiftLeft<16>(divide(hn::ShiftRight<16>(pairs)))));
}

// Leaves the gains in `gains`, and fills the shade channel on the way.
void measureContrast(const Planes planes, std::int16_t* gains, std::int16_t* sums) {
    const Words d;
    sumColumns(planes[Channels::kContrastPlane], planes, sums);
    for (std::ptrdiff_t cell = 0; cell < planes.cells; cell += kWordLanes) {
        hn::Store(gainFor(sumRow(sums + cell)), d, gains + cell);
    }
    const std::uint8_t* grey = planes[Channels::kGreyPlane];
    sumColumns(grey, planes, sums);
    for (std::ptrdiff_t cell = 0; cell < planes.cells; cell += kWordLanes) {
        const WordVec excess = hn::Sub(hn::Mul(widen(grey + cell), hn::Set(d, kContrastArea)), sumRow(sums + cell));
        const WordVec shade = hn::MulHigh(hn::Add(excess, excess), hn::Load(d, gains + cell));
        storeResponse(hn::Add(shade, hn::Set(d, (kMaxResponse + 1) / 2)), planes[kShadeChannel] + cell);
    }
}

void applyGains(std::uint8_t* plane, const std::int16_t* gains, std::ptrdiff_t cells) {
    for (std::ptrdiff_t cell = 0; cell < cells; cell += kWordLanes) {
        storeResponse(hn::MulHigh(hn::ShiftLeft<7>(widen(plane + cell)), hn::Load(Words(), gains + cell)),
                      plane + cell);
    }
}

void pool(const std::uint8_t* in, std::ptrdiff_t reach, const Planes planes, std::uint8_t* out) {
    const Bytes d;
    const std::uint8_t* below = in + reach * planes.stride;
    for (std::ptrdiff_t cell = 0; cell < planes.cells; cell += kByteLanes) {
        hn::Store(hn::AverageRound(hn::AverageRound(hn::Load(d, in + cell), hn::LoadU(d, in + cell + reach)),
                                   hn::AverageRound(hn::LoadU(d, below + cell), hn::LoadU(d, below + cell + reach))),
                  d, out + cell);
    }
}

} // namespace

void channelsKernel(const std::uint8_t* pixels, std::uint8_t* first, std::ptrdiff_t planeSize, std::ptrdiff_t stride,
                    std::ptrdiff_t cells, std::int16_t* gains, std::int16_t* sums) {
    const Planes planes{first, planeSize, stride, cells};
    splitCorners(pixels, planes);
    measureEdges(planes);
    measureContrast(planes, gains, sums);
    for (int channel = 0; channel < kChannelCount; ++channel) {
        if (channel != kShadeChannel) {
            applyGains(planes[channel], gains, cells);
        }
        for (int pooling = 1; pooling < kPoolings; ++pooling) {
            pool(planes[planeOf(channel, pooling - 1)], 1 << (pooling - 1), planes, planes[planeOf(channel, pooling)]);
        }
    }
}

} // namespace fctf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fctf {

HWY_EXPORT(channelsKernel);

void Channels::compute(const Pyramid& pyramid, const Grid& grid, int columns, int rows) {
    constexpr int kMargin = 1 + kContrastSide / 2;
    const int width = columns + 2 * kMargin;
    const int height = rows + 2 * kMargin;
    stride_ = width;
    const std::ptrdiff_t cells = stride_ * height;
    // An odd number of cache lines keeps the same cell of different planes in different cache sets.
    planeSize_ = roundUp(cells + kMaxVectorBytes, std::ptrdiff_t{2} * kMaxVectorBytes) + kMaxVectorBytes;

    std::uint8_t* pixels = pixels_.reserve(cells * kCellPixels * kCellPixels + kMaxVectorBytes);
    constexpr int kBefore = -kMargin * kCellPixels;
    pyramid.sample({grid.x.from(kBefore), grid.y.from(kBefore)},
                   {pixels, width * kCellPixels, height * kCellPixels, stride_ * kCellPixels});

    // Passes look a few rows beyond a plane, so the last has a spare one after it.
    std::uint8_t* planes = planes_.reserve((kContrastPlane + 2) * planeSize_);
    std::int16_t* gains = sums_.reserve(2 * planeSize_);
    HWY_DYNAMIC_DISPATCH(channelsKernel)(pixels, planes, planeSize_, stride_, cells, gains, gains + planeSize_);
    origin_ = planes + kMargin * stride_ + kMargin;
}

} // namespace fctf
#endif
