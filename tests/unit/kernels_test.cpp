#include <numeric>

#include <fctf/model.h>

#include "geometry.h"
#include "grey.h"
#include "head/scan.h"
#include "head/tiles.h"
#include "levels/pose_features.h"
#include "model_format.h"
#include "motion_gate.h"
#include "pose_responses.h"
#include "support/checks.h"
#include "support/pictures.h"
#include "support/plain.h"
#include "turning.h"

namespace fctf::test {
namespace {

Axis randomAxis(int octave, Random& random) {
    return {std::llround(random.within(20) * kOnePixel), std::llround(random.between(0.2, 2) * kOnePixel) << octave};
}

TEST(Kernels, ResamplingIsPlainBilinear) {
    onEveryTarget([] {
        for (int trial = 0; trial < 150; ++trial) {
            Random random{Seed(trial) / 0};
            const Scene source = noise(1 + trial, 1 + random.below(20), trial + 1);
            const int octave = random.below(3);
            Grid grid{randomAxis(octave, random), randomAxis(octave, random)};
            grid.x.step = trial % 5 == 0 ? 2 * kOnePixel << octave : grid.x.step;
            const cv::Size size{1 + random.below(130), 1 + random.below(12)};
            cv::Mat out(size.height, size.width + kMaxVectorBytes, CV_8U);
            resample(source.view(), octave, grid, {out.data, size.width, size.height, out.cols});
            ASSERT_EQ(cv::norm(out({{}, size}), plain::resample(source.grey, octave, grid, size), cv::NORM_INF), 0)
                << "trial " << trial;
        }
    });
}

TEST(Kernels, HalvingIsResampling) {
    onEveryTarget([] {
        for (int width = 1; width < 300; width += 7) {
            const Scene source = noise(width, 1 + width % 6, width);
            const cv::Size size((width + 1) / 2, (source.grey.rows + 1) / 2);
            cv::Mat out(size.height, size.width + kMaxVectorBytes / 2, CV_8U);
            halve(source.view(), {out.data, size.width, size.height, out.cols});
            constexpr Axis kHalving{0, 2 * kOnePixel};
            ASSERT_EQ(
                cv::norm(out({{}, size}), plain::resample(source.grey, 0, {kHalving, kHalving}, size), cv::NORM_INF), 0)
                << width;
        }
    });
}

TEST(Kernels, ChannelsFollowTheirDefinition) {
    for (int trial = 0; trial < 12; ++trial) {
        Random random{Seed(trial) / 0};
        Scene scene = trial % 3 == 0 ? noise(150, 90, trial + 1) : clutter(150, 90, trial);
        scene.grey /= trial % 4 == 1 ? 20 : 1;
        Pyramid pyramid;
        pyramid.build(scene.view());
        const Grid grid{randomAxis(0, random), randomAxis(0, random)};
        const cv::Size cells{4 + 7 * trial, 4 + random.below(12)};
        const std::vector<cv::Mat_<int>> expected = plain::channels(pyramid, grid, cells);
        onEveryTarget([&] {
            Channels channels;
            channels.compute(pyramid, grid, cells.width, cells.height);
            for (int plane = 0; plane < std::ssize(expected); ++plane) {
                const int overhang = (1 << (plane % kPlaneCount / kChannelCount)) - 1;
                const cv::Rect whole(0, 0, cells.width - overhang, cells.height - overhang);
                const cv::Mat_<int> got =
                    cv::Mat(whole.size(), CV_8U, const_cast<std::uint8_t*>(channels.plane(plane)), channels.stride());
                ASSERT_EQ(cv::norm(got, expected[plane](whole), cv::NORM_INF), 0)
                    << "trial " << trial << ", plane " << plane;
            }
        });
    }
}

std::vector<HeadCell> plainScan(const HeadLevel& level, const Channels& channels, const Tile& tile, int slack) {
    std::vector<HeadCell> cells;
    for (int row = 0; row < tile.rows; ++row) {
        for (int column = 0; column < tile.columns; ++column) {
            const std::vector<int> scores = plain::headScores(level, channels, column, row);
            if (std::ranges::equal(scores, level.cascade,
                                   [&](int score, const auto& stage) { return score >= stage.bound - slack; })) {
                cells.push_back({column, row, scores.back()});
            }
        }
    }
    return cells;
}

TEST(Kernels, TheScanKeepsExactlyTheCellsThatPassEveryBound) {
    HeadLevel level = readModel(FCTF_MODEL).get(kHeadSection);
    level.cascade.resize(5);
    const Scene scene = clutter(400, 100, 3);
    Pyramid pyramid;
    pyramid.build(scene.view());
    std::size_t survivors = 0;
    std::size_t cells = 0;
    for (const int columns : {1, 2, 15, 40, 41, 63, 64, 65, 190}) {
        level.lattice.rowCells = 1 + columns % 3;
        const Tile tile{level.lattice, {}, columns, 37};
        Channels channels;
        tile.computeChannels(pyramid, channels);
        const int slack = columns % 2 * kScorePerNat;
        const std::vector<HeadCell> expected = plainScan(level, channels, tile, slack);
        TileMaps maps;
        maps.compute(pyramid, tile);
        onEveryTarget([&] { EXPECT_EQ(maps.scan(level, slack), expected) << columns; });
        survivors += expected.size();
        cells += static_cast<std::size_t>(tile.columns) * tile.rows;
    }
    EXPECT_GT(survivors, 20U);
    EXPECT_LT(survivors, cells / 2);
}

TEST(Kernels, PoseResponsesEqualSumsOverTheirWindows) {
    const FeatureRecipe recipe = loadRecipe("default").belly.features;
    const std::vector<EnvelopeCell> envelope{{{0, 0}}, {{-1, 3}}, {{7, -4}}, {{-12, 13}}, {{3, 3}}};
    std::vector<std::uint16_t> cells(envelope.size());
    std::iota(cells.begin(), cells.end(), 0);
    for (const Scene& scene : {noise(300, 300, 1), clutter(300, 300, 2), Scene{cv::Mat(9, 9, CV_8U, 255)}}) {
        Pyramid pyramid;
        pyramid.build(scene.view());
        WindowMaps maps;
        maps.compute(pyramid, {{150, 120}, 16});
        for (const PoseFeature& feature : drawPoseFeatures(recipe, 200, Seed(1))) {
            Placements placements;
            placements.add(feature, envelope);
            std::vector<std::uint8_t> expected(cells.size());
            std::ranges::transform(envelope, expected.begin(), [&](const EnvelopeCell& entry) {
                return plain::response(maps, feature, entry.cell);
            });
            onEveryTarget([&] {
                std::vector<std::uint8_t> responses(cells.size());
                respond(maps, feature.kind, placements[0], cells, responses.data());
                ASSERT_EQ(responses, expected) << "kind " << static_cast<int>(feature.kind);
            });
        }
    }
}

TEST(Kernels, TurningMovesEachPixelAsItMovesAPoint) {
    onEveryTarget([] {
        for (int trial = 0; trial < 64; ++trial) {
            Random random{Seed(trial) / 0};
            const cv::Size size{1 + random.below(150), 1 + random.below(40)};
            const Scene stored = noise(size.width, size.height, trial + 1);
            const auto orientation = static_cast<Orientation>(trial % 8);
            Buffer<std::uint8_t> storage;
            const GreyView upright = turnUpright(stored.view(), orientation, storage);
            for (int i = 0; i < size.area(); ++i) {
                const cv::Point from(i % size.width, i / size.width);
                const Point to =
                    Turn(orientation).toUpright({from.x + 0.5, from.y + 0.5}, {1.0 * size.width, 1.0 * size.height});
                ASSERT_EQ(upright.data[cvFloor(to.y) * upright.stride + cvFloor(to.x)],
                          stored.grey.at<std::uint8_t>(from))
                    << trial;
            }
        }
    });
}

TEST(Kernels, BlockSumsArePlainSums) {
    onEveryTarget([] {
        for (int width = 1; width < 200; width += 7) {
            const Scene picture = noise(width, 14, width);
            const cv::Size block(kSumColumns << width % 2, 4);
            std::vector<int> expected;
            for (int y = 0; y + block.height <= 14; y += block.height) {
                for (int x = 0; x + block.width <= width; x += block.width) {
                    expected.push_back(cvRound(cv::sum(picture.grey({{x, y}, block}))[0]));
                }
            }
            std::vector<int> sums;
            sumBlocks(picture.view(), block.width, block.height, sums);
            ASSERT_EQ(sums, expected) << width;
        }
    });
}

double plainGrey(const ImageView& image, int x, int y) {
    const auto level = [&](int index) {
        const auto& component = image.components[index];
        const std::uint8_t* sample =
            component.data + y * component.rowStride + std::ptrdiff_t{x} * component.sampleStride;
        if (component.depth == 8) {
            return static_cast<int>(*sample);
        }
        const int word = component.bigEndian ? sample[0] * 256 + sample[1] : sample[1] * 256 + sample[0];
        return (word >> component.shift) % (1 << component.depth) >> (component.depth - 8);
    };
    return image.colourSpace == ColourSpace::Rgb ? 0.299 * level(0) + 0.587 * level(1) + 0.114 * level(2) : level(0);
}

TEST(Kernels, ALimitedRangeIsExpandedAsItIsRead) {
    std::array<std::uint8_t, 256> levels{};
    std::iota(levels.begin(), levels.end(), 0);
    onEveryTarget([&] {
        Pyramid pyramid;
        pyramid.build({levels.data(), 256, 1, 256}, true);
        std::array<std::uint8_t, 256 + kMaxVectorBytes> read{};
        pyramid.sample({}, {read.data(), 256, 1, 256});
        for (const int level : levels) {
            ASSERT_NEAR(read[level], std::clamp((level - 16) * 255.0 / 219, 0.0, 255.0), 0.6) << level;
        }
    });
}

TEST(Kernels, GreyIsTheLumaOfAnyLayout) {
    onEveryTarget([] {
        for (int trial = 0; trial < 200; ++trial) {
            Random random{Seed(trial) / 0};
            ImageView image{1 + trial, 3, random.chance(0.5) ? ColourSpace::Rgb : ColourSpace::Yuv};
            const int depth = random.among(std::array{8, 8, 10, 12, 16});
            const int sampleStride = (depth > 8 ? 2 : 1) * (1 + random.below(4));
            const Scene bytes = noise(image.width * sampleStride, 9, trial + 1);
            for (int i = 0; i < 3; ++i) {
                image.components[i] = {bytes.grey.ptr(3 * i),
                                       bytes.grey.cols,
                                       sampleStride,
                                       depth,
                                       depth > 8 && random.chance(0.5) ? 16 - depth : 0,
                                       random.chance(0.5)};
            }
            Buffer<std::uint8_t> storage;
            const GreyView grey = toGrey(image, storage);
            for (int i = 0; i < image.width * image.height; ++i) {
                const int x = i % image.width;
                const int y = i / image.width;
                ASSERT_NEAR(grey.data[y * grey.stride + x], plainGrey(image, x, y), 1.6) << "trial " << trial;
            }
        }
    });
}

} // namespace
} // namespace fctf::test
