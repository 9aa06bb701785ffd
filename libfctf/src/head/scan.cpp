#include "head/scan.h"

#include <algorithm>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "head/scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fctf::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Bytes = hn::ScalableTag<std::int8_t>;
using Words = hn::Repartition<std::int16_t, Bytes>;
constexpr std::ptrdiff_t kLanes = hn::MaxLanes(Bytes());
constexpr std::ptrdiff_t kHalf = kLanes / 2;

// So far under every bound that no stage can lift a rejected cell back over it.
constexpr std::int16_t kRejected = std::numeric_limits<std::int16_t>::min();

/// A vector's worth of consecutive cells, of which some are still alive.
struct Runs {
    std::ptrdiff_t* starts;
    /// For each run, the scores of its even cells and then those of its odd cells.
    std::int16_t* scores;
    std::ptrdiff_t count;
};

struct PlacedTest {
    const std::int8_t* responses;
    /// The threshold four times over: broadcasting 32 bits is a plain load, where 8 bits need a shuffle.
    std::uint32_t thresholds;
};

using PlacedStage = std::array<std::array<PlacedTest, kFernTests>, kFernsPerStage>;

HWY_INLINE hn::Vec<Bytes> leafIndices(const std::array<PlacedTest, kFernTests>& tests, std::ptrdiff_t start) {
    const Bytes d;
    auto indices = hn::Zero(d);
    for (int test = 0; test < kFernTests; ++test) {
        const auto threshold = hn::BitCast(d, hn::Set(hn::Repartition<std::uint32_t, Bytes>(), tests[test].thresholds));
        const auto above = hn::Gt(hn::LoadU(d, tests[test].responses + start), threshold);
        indices = hn::Or(indices, hn::IfThenElseZero(above, hn::Set(d, static_cast<std::int8_t>(1 << test))));
    }
    return indices;
}

// Adds a stage to every run, and drops the runs in which no cell is left.
void applyStage(const Stage<HeadFeature>& stage, const Channels& channels, Runs& runs) {
    const Words d;
    PlacedStage placed;
    const auto* origin = reinterpret_cast<const std::int8_t*>(channels.plane(0));
    for (int i = 0; i < kFernsPerStage; ++i) {
        const Fern<HeadFeature>& fern = stage.ferns[i];
        for (int test = 0; test < kFernTests; ++test) {
            placed[i][test] = {origin + fern.features[test].offsetIn(channels), fern.thresholds[test] * 0x01010101U};
        }
    }
    const auto bound = hn::Set(d, stage.bound);
    const auto rejected = hn::Set(d, kRejected);
    const Runs before = runs;
    std::ptrdiff_t kept = 0;
    for (std::ptrdiff_t run = 0; run < before.count; ++run) {
        const std::ptrdiff_t start = before.starts[run];
        auto evenGain = hn::Zero(d);
        auto oddGain = hn::Zero(d);
        for (int i = 0; i < kFernsPerStage; ++i) {
            const auto table = hn::LoadDup128(Bytes(), stage.ferns[i].leaves.data());
            const auto leaves = hn::BitCast(d, hn::TableLookupBytes(table, leafIndices(placed[i], start)));
            evenGain = hn::Add(evenGain, hn::ShiftRight<8>(hn::ShiftLeft<8>(leaves)));
            oddGain = hn::Add(oddGain, hn::ShiftRight<8>(leaves));
        }
        const auto even = hn::SaturatedAdd(hn::Load(d, before.scores + run * kLanes), evenGain);
        const auto odd = hn::SaturatedAdd(hn::Load(d, before.scores + run * kLanes + kHalf), oddGain);
        // Written whether or not it is kept, because that branch cannot be predicted.
        before.starts[kept] = start;
        hn::Store(hn::IfThenElse(hn::Lt(even, bound), rejected, even), d, before.scores + kept * kLanes);
        hn::Store(hn::IfThenElse(hn::Lt(odd, bound), rejected, odd), d, before.scores + kept * kLanes + kHalf);
        kept += hn::AllTrue(d, hn::Lt(hn::Max(even, odd), bound)) ? 0 : 1;
    }
    runs.count = kept;
}

// Runs go straight on from one row to the next; the cells between two rows start out rejected.
Runs startRuns(std::ptrdiff_t stride, int columns, int rows) {
    thread_local Buffer<std::ptrdiff_t> starts;
    thread_local Buffer<std::int16_t> scores;
    const Words d;
    const std::ptrdiff_t end = (rows - 1) * stride + columns;
    Runs runs{starts.reserve(end / kLanes + 1), scores.reserve(end + kLanes), 0};
    const auto evenLanes = hn::Add(hn::Iota(d, 0), hn::Iota(d, 0));
    const auto setAll = [&](std::ptrdiff_t value) HWY_ATTR { return hn::Set(d, static_cast<std::int16_t>(value)); };
    for (std::ptrdiff_t start = 0; start < end; start += kLanes) {
        for (int parity = 0; parity < 2; ++parity) {
            const auto lane = hn::Add(evenLanes, setAll(parity));
            auto column = hn::Add(lane, setAll(start % stride));
            for (std::ptrdiff_t wrapped = 0; wrapped < kLanes; wrapped += stride) {
                column = hn::IfThenElse(hn::Lt(column, setAll(stride)), column, hn::Sub(column, setAll(stride)));
            }
            const auto inside =
                hn::And(hn::Lt(column, setAll(columns)), hn::Lt(lane, setAll(std::min(end - start, kLanes))));
            hn::Store(hn::IfThenZeroElse(inside, setAll(kRejected)), d, runs.scores + start + parity * kHalf);
        }
        runs.starts[runs.count++] = start;
    }
    return runs;
}

} // namespace

std::vector<HeadCell> scanKernel(const HeadLevel& level, const Channels& channels, int columns, int rows) {
    const std::ptrdiff_t stride = channels.stride();
    Runs runs = startRuns(stride, columns, rows);
    for (auto stage = level.begin(); stage != level.end() && runs.count > 0; ++stage) {
        applyStage(*stage, channels, runs);
    }
    std::vector<HeadCell> cells;
    for (std::ptrdiff_t run = 0; run < runs.count; ++run) {
        for (std::ptrdiff_t lane = 0; lane < kLanes; ++lane) {
            const int score = runs.scores[run * kLanes + lane % 2 * kHalf + lane / 2];
            if (score != kRejected) {
                const std::ptrdiff_t cell = runs.starts[run] + lane;
                cells.push_back({static_cast<int>(cell % stride), static_cast<int>(cell / stride), score});
            }
        }
    }
    return cells;
}

} // namespace fctf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fctf {

HWY_EXPORT(scanKernel);

std::vector<HeadCell> scanHeads(const HeadLevel& level, const Channels& channels, int columns, int rows) {
    return HWY_DYNAMIC_DISPATCH(scanKernel)(level, channels, columns, rows);
}

} // namespace fctf
#endif
