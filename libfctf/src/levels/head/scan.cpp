#include "head/scan.h"

#include <algorithm>
#include <limits>

#include "pose_responses.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "head/scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "blocks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fctf::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Nearly every cell is alive at first, which suits the widest vectors. Later the survivors are scattered,
// and narrow runs, several to a vector, waste fewer lanes and touch fewer cache lines.
using Wide = hn::ScalableTag<std::int8_t>;
using Narrow = hn::FixedTag<std::int8_t, 16>;
constexpr double kSparseShare = 0.85;

// So far under every bound that no stage can lift a rejected cell back over it.
constexpr std::int16_t kRejected = std::numeric_limits<std::int16_t>::min();

/// Stretches of consecutive cells in which some cell is still alive.
template <class Bytes> struct Runs {
    using Words = hn::Repartition<std::int16_t, Bytes>;
    static constexpr std::ptrdiff_t kLanes = hn::MaxLanes(Bytes());

    std::ptrdiff_t* starts = nullptr;
    /// Of the even cells, and of the odd cells.
    std::array<std::int16_t*, 2> scores{};
    std::ptrdiff_t count = 0;

    static Runs withRoomFor(std::ptrdiff_t cells) {
        thread_local Buffer<std::ptrdiff_t> startsMemory;
        thread_local std::array<Buffer<std::int16_t>, 2> scoresMemory;
        return {startsMemory.reserve(cells / kLanes + 1),
                {scoresMemory[0].reserve(cells / 2 + kLanes), scoresMemory[1].reserve(cells / 2 + kLanes)}};
    }

    [[nodiscard]] std::int16_t* scoresOf(std::ptrdiff_t run, int parity) const {
        return scores[parity] + run * kLanes / 2;
    }

    template <typename Visit> HWY_INLINE void forEachAlive(const Visit& visit) const {
        for (std::ptrdiff_t run = 0; run < count; ++run) {
            for (int lane = 0; lane < kLanes; ++lane) {
                if (const int score = scoresOf(run, lane % 2)[lane / 2]; score != kRejected) {
                    visit(starts[run] + lane, score);
                }
            }
        }
    }

    /// Writes the run whether or not it is kept, because that branch cannot be predicted.
    HWY_INLINE void addIfAlive(std::ptrdiff_t start, hn::Vec<Words> even, hn::Vec<Words> odd) {
        const Words d;
        starts[count] = start;
        hn::Store(even, d, scoresOf(count, 0));
        hn::Store(odd, d, scoresOf(count, 1));
        count += hn::AllTrue(d, hn::Eq(hn::Max(even, odd), hn::Set(d, kRejected))) ? 0 : 1;
    }
};

struct PlacedTest {
    const std::int8_t* responses;
    /// The threshold four times over: broadcasting 32 bits is a plain load, where 8 bits need a shuffle.
    std::uint32_t thresholds;
};

using PlacedFern = std::array<PlacedTest, kFernTests>;

/// Graded channels hold every response already.
struct ChannelResponses {
    const Channels& channels;

    template <class Bytes> void prepare(const Runs<Bytes>& /*runs*/) {}
    [[nodiscard]] const std::uint8_t* of(const HeadFeature& feature, int /*index*/, bool /*used*/) const {
        return channels.plane(0) + feature.offsetIn(channels);
    }
};

/// On binary maps they are computed stage by stage, for the cells that are alive, into planes of the same kind.
struct WindowResponses {
    static constexpr std::ptrdiff_t kPlane = WindowMaps::kGroupSize + kMaxVectorBytes;

    const WindowMaps& maps;
    int frameCells;
    std::vector<std::uint16_t> alive{};
    std::vector<std::uint8_t> responses = std::vector<std::uint8_t>(kPlane);
    std::vector<std::uint8_t> planes = std::vector<std::uint8_t>(kPlane * kFernsPerStage * kFernTests);

    template <class Bytes> void prepare(const Runs<Bytes>& runs) {
        alive.clear();
        runs.forEachAlive([&](std::ptrdiff_t cell, int) { alive.push_back(static_cast<std::uint16_t>(cell)); });
    }
    const std::uint8_t* of(const PoseFeature& feature, int index, bool used) {
        std::uint8_t* plane = &planes[index * kPlane];
        if (used) {
            respondShifted(maps, feature.kind, placeOnHead(feature, frameCells).place, alive, responses.data());
            for (std::size_t i = 0; i < alive.size(); ++i) {
                plane[alive[i]] = responses[i];
            }
        }
        return plane;
    }
};

template <typename Feature, typename Responses>
HWY_INLINE std::array<PlacedFern, kFernsPerStage> place(const Stage<Feature>& stage, Responses& responses) {
    std::array<PlacedFern, kFernsPerStage> placed; // NOLINT(*-member-init): filled just below
    for (int i = 0; i < kFernsPerStage; ++i) {
        for (int test = 0; test < kFernTests; ++test) {
            const std::uint8_t threshold = stage.ferns[i].thresholds[test];
            const std::uint8_t* plane =
                responses.of(stage.ferns[i].features[test], i * kFernTests + test, threshold != kUnusedTest);
            placed[i][test] = {reinterpret_cast<const std::int8_t*>(plane), threshold * 0x01010101U};
        }
    }
    return placed;
}

template <std::size_t RunLanes>
HWY_INLINE hn::Vec<Wide> leafIndices(const PlacedFern& tests, const std::ptrdiff_t* starts) {
    const Wide d;
    auto indices = hn::Zero(d);
    for (int test = 0; test < kFernTests; ++test) {
        const auto threshold = hn::BitCast(d, hn::Set(hn::Repartition<std::uint32_t, Wide>(), tests[test].thresholds));
        const auto above = hn::Gt(loadBlocks<RunLanes>(d, tests[test].responses, starts), threshold);
        indices = hn::IfThenElse(above, hn::Add(indices, hn::Set(d, static_cast<std::int8_t>(1 << test))), indices);
    }
    return indices;
}

// Adds a stage to every run, in place, and drops the runs in which no cell is left.
template <class Bytes, typename Feature, typename Responses>
Runs<Bytes> afterStage(const Stage<Feature>& stage, int slack, Responses& responses, const Runs<Bytes> runs) {
    constexpr std::ptrdiff_t kRunsAtOnce = Runs<Wide>::kLanes / Runs<Bytes>::kLanes;
    const Runs<Wide>::Words d;
    std::fill_n(runs.starts + runs.count, kRunsAtOnce - 1, runs.starts[0]);
    responses.prepare(runs);
    const std::array<PlacedFern, kFernsPerStage> placed = place(stage, responses);
    const auto bound = hn::Set(d, static_cast<std::int16_t>(stage.bound - slack));
    for (std::ptrdiff_t run = 0; run < runs.count; run += kRunsAtOnce) {
        auto evenGain = hn::Zero(d);
        auto oddGain = hn::Zero(d);
        for (int i = 0; i < kFernsPerStage; ++i) {
            const auto table = hn::LoadDup128(Wide(), stage.ferns[i].leaves.data());
            const auto leaves = hn::BitCast(
                d, hn::TableLookupBytes(table, leafIndices<Runs<Bytes>::kLanes>(placed[i], runs.starts + run)));
            evenGain = hn::Add(evenGain, hn::ShiftRight<8>(hn::ShiftLeft<8>(leaves)));
            oddGain = hn::Add(oddGain, hn::ShiftRight<8>(leaves));
        }
        const auto bounded = [&](int parity, auto gain) HWY_ATTR {
            const auto scores = hn::SaturatedAdd(hn::Load(d, runs.scoresOf(run, parity)), gain);
            return hn::IfThenElse(hn::Lt(scores, bound), hn::Set(d, kRejected), scores);
        };
        hn::Store(bounded(0, evenGain), d, runs.scoresOf(run, 0));
        hn::Store(bounded(1, oddGain), d, runs.scoresOf(run, 1));
    }
    // A pass of its own, or each run's loads would wait to learn where the run before is stored.
    const typename Runs<Bytes>::Words words;
    Runs<Bytes> kept{runs.starts, runs.scores};
    for (std::ptrdiff_t run = 0; run < runs.count; ++run) {
        kept.addIfAlive(runs.starts[run], hn::Load(words, runs.scoresOf(run, 0)),
                        hn::Load(words, runs.scoresOf(run, 1)));
    }
    return kept;
}

// The lanes past a row's end start out rejected.
Runs<Wide> allCells(std::ptrdiff_t rowStride, int columns, int rows) {
    constexpr std::ptrdiff_t kLanes = Runs<Wide>::kLanes;
    const Runs<Wide>::Words d;
    auto runs = Runs<Wide>::withRoomFor(rows * roundUp(columns, kLanes));
    for (int row = 0; row < rows; ++row) {
        for (std::ptrdiff_t first = 0; first < columns; first += kLanes) {
            const auto scores = [&](int parity) HWY_ATTR {
                const auto left = hn::Set(d, static_cast<std::int16_t>(columns - first - parity));
                return hn::IfThenZeroElse(hn::Lt(hn::ShiftLeft<1>(hn::Iota(d, 0)), left), hn::Set(d, kRejected));
            };
            runs.addIfAlive(row * rowStride + first, scores(0), scores(1));
        }
    }
    return runs;
}

// Where vectors are narrow to begin with, this rewrites the runs in place.
Runs<Narrow> narrowed(const Runs<Wide> wide) {
    const Runs<Narrow>::Words d;
    auto runs = Runs<Narrow>::withRoomFor(wide.count * Runs<Wide>::kLanes);
    for (std::ptrdiff_t run = 0; run < wide.count; ++run) {
        for (std::ptrdiff_t lane = 0; lane < Runs<Wide>::kLanes; lane += Runs<Narrow>::kLanes) {
            runs.addIfAlive(wide.starts[run] + lane, hn::Load(d, wide.scoresOf(run, 0) + lane / 2),
                            hn::Load(d, wide.scoresOf(run, 1) + lane / 2));
        }
    }
    return runs;
}

template <typename Feature, typename Responses>
std::vector<HeadCell> scan(const Cascade<Feature>& cascade, Responses responses, std::ptrdiff_t mapStride,
                           const Tile& tile, int slack) {
    const std::ptrdiff_t stride = mapStride * tile.lattice.rowCells;
    auto stage = cascade.begin();
    Runs<Wide> wide = allCells(stride, tile.columns, tile.rows);
    const auto sparse = static_cast<std::ptrdiff_t>(kSparseShare * static_cast<double>(wide.count));
    for (; stage != cascade.end() && wide.count > sparse; ++stage) {
        wide = afterStage(*stage, slack, responses, wide);
    }
    Runs<Narrow> runs = narrowed(wide);
    for (; stage != cascade.end() && runs.count > 0; ++stage) {
        runs = afterStage(*stage, slack, responses, runs);
    }
    std::vector<HeadCell> cells;
    runs.forEachAlive([&](std::ptrdiff_t cell, int score) {
        cells.push_back({static_cast<int>(cell % stride), static_cast<int>(cell / stride), score});
    });
    return cells;
}

} // namespace

std::vector<HeadCell> scanKernel(const HeadLevel& level, const Tile& tile, const Channels& channels,
                                 const std::optional<WindowMaps>& maps, int slack) {
    if (level.lattice.maps == MapKind::Graded) {
        return scan(level.cascade, ChannelResponses{channels}, channels.stride(), tile, slack);
    }
    return scan(level.windows, WindowResponses{*maps, tile.lattice.windowFrameCells()}, WindowMaps::kStride, tile,
                slack);
}

} // namespace fctf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fctf {

HWY_EXPORT(scanKernel);

void TileMaps::compute(const Pyramid& pyramid, const Tile& tile) {
    tile_ = tile;
    if (tile.lattice.maps == MapKind::Graded) {
        tile.computeChannels(pyramid, channels_);
        return;
    }
    // A map's cell is a pose cell, of twice as many pixels.
    const auto finer = [&](const Axis& axis) {
        return Axis{axis.from(-std::int64_t{tile.lattice.windowFrameCells()} * kCellPixels / 2).origin,
                    axis.step * kCellPixels / kMapCellPixels};
    };
    (maps_ ? *maps_ : maps_.emplace())
        .computeBinary(pyramid, {finer(tile.grid.x), finer(tile.grid.y)},
                       std::max(tile.columns - 1, (tile.rows - 1) * tile.lattice.rowCells) +
                           tile.lattice.windowFrameCells());
}

std::vector<HeadCell> TileMaps::scan(const HeadLevel& level, int slack) const {
    return HWY_DYNAMIC_DISPATCH(scanKernel)(level, tile_, channels_, maps_, slack);
}

void TileMaps::respond(std::span<const HeadFeature> features, const HeadCell& cell,
                       std::uint8_t* __restrict responses) const {
    const std::uint8_t* frame =
        channels_.plane(0) + channels_.offsetOf(0, cell.column, cell.row * tile_.lattice.rowCells);
    for (const HeadFeature& feature : features) {
        *responses++ = frame[feature.offsetIn(channels_)];
    }
}

void TileMaps::respond(std::span<const PlacedHeadFeature> features, const HeadCell& cell,
                       std::uint8_t* responses) const {
    const auto shift =
        static_cast<std::uint16_t>(cell.row * tile_.lattice.rowCells * WindowMaps::kStride + cell.column);
    for (const auto& [kind, place] : features) {
        respondShifted(*maps_, kind, place, {&shift, 1}, responses++);
    }
}

} // namespace fctf
#endif
