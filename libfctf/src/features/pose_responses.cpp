#include "pose_responses.h"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pose_responses.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fctf::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Bins = hn::FixedTag<std::uint16_t, kOrientations>;
using Sums = WindowMaps::Sums;

// For each area, the factor that turns twice a sum into a mean, by the high half of a 16-bit product.
constexpr auto kReciprocals = [] {
    std::array<std::uint16_t, kMaxWindowSide * kMaxWindowSide + 1> table{};
    for (int area = kMinWindowSide * kMinWindowSide; area < std::ssize(table); ++area) {
        table[area] = static_cast<std::uint16_t>((0xffff << (kMeanBits - 1)) / area);
    }
    return table;
}();

// For each turn, the byte shuffle that brings bin i + turn to place i.
constexpr auto kTurns = [] {
    std::array<std::array<std::uint8_t, 16>, kOrientations> table{};
    for (int turn = 0; turn < kOrientations; ++turn) {
        for (int byte = 0; byte < 16; ++byte) {
            table[turn][byte] = static_cast<std::uint8_t>((byte + 2 * turn) % 16);
        }
    }
    return table;
}();

struct Corners {
    const Sums *topLeft, *bottomLeft;
    std::size_t width;
    std::uint16_t reciprocal;

    HWY_INLINE Corners(const Sums* all, const PlacedWindow& window)
        : topLeft(all + window.corner), bottomLeft(topLeft + std::size_t{window.height} * WindowMaps::kStride),
          width(window.width), reciprocal(kReciprocals[width * window.height]) {}

    static HWY_INLINE const std::uint16_t* at(const Sums* corner, std::size_t map) {
        return &corner[map / WindowMaps::kGroupMaps * WindowMaps::kGroupSize][map % WindowMaps::kGroupMaps];
    }

    [[nodiscard]] HWY_INLINE std::uint16_t sum(int map) const {
        return *at(topLeft, map) + *at(bottomLeft + width, map) - *at(topLeft + width, map) - *at(bottomLeft, map);
    }
    [[nodiscard]] HWY_INLINE int mean(int map) const { return static_cast<int>(2U * sum(map) * reciprocal >> 16); }

    [[nodiscard]] HWY_INLINE hn::Vec<Bins> sums(int firstMap) const {
        const Bins d;
        return hn::Sub(hn::Add(hn::LoadU(d, at(topLeft, firstMap)), hn::LoadU(d, at(bottomLeft + width, firstMap))),
                       hn::Add(hn::LoadU(d, at(topLeft + width, firstMap)), hn::LoadU(d, at(bottomLeft, firstMap))));
    }
    [[nodiscard]] HWY_INLINE hn::Vec<Bins> means(int firstMap) const {
        return hn::MulHigh(hn::ShiftLeft<1>(sums(firstMap)), hn::Set(Bins(), reciprocal));
    }
};

HWY_INLINE hn::Vec<Bins> gaps(hn::Vec<Bins> a, hn::Vec<Bins> b) {
    return hn::Or(hn::SaturatedSub(a, b), hn::SaturatedSub(b, a));
}

HWY_INLINE int total(hn::Vec<Bins> bins) {
    // One multiplication adds the four lanes of a 64-bit word into its top lane.
    const auto folded = hn::Add(bins, hn::ShiftRightLanes<4>(Bins(), bins));
    const std::uint64_t four = hn::GetLane(hn::BitCast(hn::Repartition<std::uint64_t, Bins>(), folded));
    return static_cast<int>(four * 0x0001000100010001U >> 48);
}

// A histogram that adds up to nearly 512. An empty one stays so.
HWY_INLINE hn::Vec<Bins> shares(hn::Vec<Bins> counts) {
    const auto sum = static_cast<std::uint16_t>(std::max(total(counts), 1));
    const int headroom = std::countl_zero(sum);
    const auto factor = static_cast<std::uint16_t>((1 << 25) / (sum << headroom));
    return hn::MulHigh(hn::ShiftLeftSame(counts, headroom), hn::Set(Bins(), factor));
}

HWY_INLINE hn::Vec<Bins> turned(hn::Vec<Bins> bins, int turn) {
    const auto shuffle = hn::LoadU(hn::Repartition<std::uint8_t, Bins>(), kTurns[turn & (kOrientations - 1)].data());
    return hn::BitCast(Bins(), hn::TableLookupBytes(bins, shuffle));
}

template <FeatureKind Kind>
HWY_INLINE int responseOf(const Sums* all, const std::uint16_t* varying, const PlacedFeature& feature) {
    const Corners first(all, feature.windows[0]);
    const Corners second(all, feature.windows[1]);
    const auto [firstMap, secondMap] = feature.maps;
    if constexpr (Kind == FeatureKind::EdgeProportion) {
        // Each orientation holds only a share of the edges, so it is read twice as finely.
        return first.mean(firstMap) >> (firstMap < kEdgeMaps ? kMeanBits - 1 : kMeanBits);
    } else if constexpr (Kind == FeatureKind::ProportionDifference) {
        return ((first.mean(firstMap) - second.mean(secondMap)) >> kMeanBits) + (kMaxResponse + 1) / 2;
    } else if constexpr (Kind == FeatureKind::OrientationDistance) {
        const int scale = firstMap - firstMap % kOrientations;
        return total(gaps(first.means(scale), turned(second.means(scale), secondMap - firstMap))) >> kMeanBits;
    } else if constexpr (Kind == FeatureKind::ShareDistance) {
        const int scale = firstMap - firstMap % kOrientations;
        return total(gaps(shares(first.sums(scale)), turned(shares(second.sums(scale)), secondMap - firstMap))) >> 3;
    } else if constexpr (Kind == FeatureKind::EdgeShare) {
        const auto [corner, width, height] = feature.windows[0];
        const std::uint16_t* below = varying + corner + std::ptrdiff_t{height} * WindowMaps::kStride;
        const int cells = varying[corner] + below[width] - varying[corner + width] - below[0];
        return firstMap == kVarianceMap ? kMaxResponse * cells / (width * height)
                                        : kShareScale * first.sum(firstMap) / std::max(cells, 1);
    } else if constexpr (Kind == FeatureKind::GreyDistance) {
        constexpr int kUpperBins = kFirstGreyBin + kGreyBins / 2;
        return total(hn::Add(gaps(first.means(kFirstGreyBin), second.means(kFirstGreyBin)),
                             gaps(first.means(kUpperBins), second.means(kUpperBins)))) >>
               kMeanBits;
    } else {
        return firstMap;
    }
}

// Each cell has its own place, or all shift the first.
template <FeatureKind Kind, bool Shifts>
void respondAll(const WindowMaps& maps, const PlacedFeature* placed, std::span<const std::uint16_t> cells,
                std::uint8_t* HWY_RESTRICT responses) {
    const Sums* all = maps.corners();
    const std::uint16_t* varying = maps.varying();
    for (const std::uint16_t cell : cells) {
        const int response = Shifts ? responseOf<Kind>(all + cell, varying + cell, *placed)
                                    : responseOf<Kind>(all, varying, placed[cell]);
        *responses++ = static_cast<std::uint8_t>(std::clamp(response, 0, kMaxResponse));
    }
}

template <bool Shifts>
constexpr std::array kByKind{
    respondAll<FeatureKind::EdgeProportion, Shifts>, respondAll<FeatureKind::OrientationDistance, Shifts>,
    respondAll<FeatureKind::GreyDistance, Shifts>,   respondAll<FeatureKind::ProportionDifference, Shifts>,
    respondAll<FeatureKind::BellyOffset, Shifts>,    respondAll<FeatureKind::EdgeShare, Shifts>,
    respondAll<FeatureKind::ShareDistance, Shifts>};

} // namespace

void respondKernel(const WindowMaps& maps, FeatureKind kind, const PlacedFeature* placed, bool shifts,
                   std::span<const std::uint16_t> cells, std::uint8_t* responses) {
    (shifts ? kByKind<true> : kByKind<false>)[static_cast<int>(kind)](maps, placed, cells, responses);
}

} // namespace fctf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fctf {

HWY_EXPORT(respondKernel);

void respond(const WindowMaps& maps, FeatureKind kind, const PlacedFeature* placed,
             std::span<const std::uint16_t> cells, std::uint8_t* responses) {
    HWY_DYNAMIC_DISPATCH(respondKernel)(maps, kind, placed, false, cells, responses);
}

void respondShifted(const WindowMaps& maps, FeatureKind kind, const PlacedFeature& placed,
                    std::span<const std::uint16_t> shifts, std::uint8_t* responses) {
    HWY_DYNAMIC_DISPATCH(respondKernel)(maps, kind, &placed, true, shifts, responses);
}

} // namespace fctf
#endif
