#include "belly/responses.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "belly/responses.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fctf::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Bins = hn::FixedTag<std::uint16_t, kOrientations>;
using Sums = BodyMaps::Sums;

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
    const std::uint16_t *topLeft, *topRight, *bottomLeft, *bottomRight;
    std::uint16_t reciprocal;

    HWY_INLINE Corners(const Sums* all, const PlacedWindow& window)
        : topLeft(all[window.corner].data()), topRight(all[window.corner + window.width].data()),
          bottomLeft(all[window.corner + window.height * BodyMaps::kStride].data()),
          bottomRight(all[window.corner + window.height * BodyMaps::kStride + window.width].data()),
          reciprocal(kReciprocals[std::size_t{window.width} * window.height]) {}

    [[nodiscard]] HWY_INLINE int mean(int map) const {
        const std::uint16_t sum = topLeft[map] + bottomRight[map] - topRight[map] - bottomLeft[map];
        return static_cast<int>(2U * sum * reciprocal >> 16);
    }

    [[nodiscard]] HWY_INLINE hn::Vec<Bins> means(int firstMap) const {
        const Bins d;
        const auto sums = hn::Sub(hn::Add(hn::LoadU(d, topLeft + firstMap), hn::LoadU(d, bottomRight + firstMap)),
                                  hn::Add(hn::LoadU(d, topRight + firstMap), hn::LoadU(d, bottomLeft + firstMap)));
        return hn::MulHigh(hn::Add(sums, sums), hn::Set(d, reciprocal));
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

template <FeatureKind Kind> HWY_INLINE int responseOf(const Sums* all, const PlacedFeature& feature) {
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
        const auto turn = hn::LoadU(hn::Repartition<std::uint8_t, Bins>(),
                                    kTurns[(secondMap - firstMap) & (kOrientations - 1)].data());
        return total(gaps(first.means(scale), hn::BitCast(Bins(), hn::TableLookupBytes(second.means(scale), turn)))) >>
               kMeanBits;
    } else if constexpr (Kind == FeatureKind::GreyDistance) {
        constexpr int kUpperBins = kFirstGreyBin + kGreyBins / 2;
        return total(hn::Add(gaps(first.means(kFirstGreyBin), second.means(kFirstGreyBin)),
                             gaps(first.means(kUpperBins), second.means(kUpperBins)))) >>
               kMeanBits;
    } else {
        return firstMap;
    }
}

template <FeatureKind Kind>
void respondAll(const Sums* all, const PlacedFeature* placed, std::span<const std::uint16_t> cells,
                std::uint8_t* HWY_RESTRICT responses) {
    for (const std::uint16_t cell : cells) {
        *responses++ = static_cast<std::uint8_t>(std::clamp(responseOf<Kind>(all, placed[cell]), 0, kMaxResponse));
    }
}

} // namespace

void respondKernel(const BodyMaps& maps, FeatureKind kind, const PlacedFeature* placed,
                   std::span<const std::uint16_t> cells, std::uint8_t* responses) {
    using enum FeatureKind;
    constexpr std::array kByKind{respondAll<EdgeProportion>, respondAll<OrientationDistance>, respondAll<GreyDistance>,
                                 respondAll<ProportionDifference>, respondAll<BellyOffset>};
    kByKind[static_cast<int>(kind)](maps.corners(), placed, cells, responses);
}

} // namespace fctf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fctf {

HWY_EXPORT(respondKernel);

void respond(const BodyMaps& maps, FeatureKind kind, const PlacedFeature* placed, std::span<const std::uint16_t> cells,
             std::uint8_t* responses) {
    HWY_DYNAMIC_DISPATCH(respondKernel)(maps, kind, placed, cells, responses);
}

} // namespace fctf
#endif
