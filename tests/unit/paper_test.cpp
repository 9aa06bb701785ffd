#include <opencv2/imgproc.hpp>

#include <fctf/detector.h>

#include "evaluation/scoring.h"
#include "head/scan.h"
#include "learners/booster.h"
#include "levels/pose_features.h"
#include "model_format.h"
#include "pose_responses.h"
#include "support/checks.h"
#include "support/pictures.h"
#include "support/plain.h"
#include "support/toy_cats.h"

namespace fctf::test {
namespace {

/// Section 3.4: about 1 from `first` to `last`, and about 0 elsewhere.
struct Signal {
    static constexpr int kLength = 24;

    Signal(int first, int last, Random& random) {
        for (int n = 0; n < kLength; ++n) {
            values[n] =
                cv::saturate_cast<std::uint8_t>(32 + 64 * ((n >= first && n <= last ? 1 : 0) + random.normal(0.1)));
        }
    }

    [[nodiscard]] Sample featuresAt(int first, int last) const {
        return {{values[first - 1], values[first], values[last], values[last + 1]}};
    }

    std::array<std::uint8_t, kLength> values{};
};

std::vector<std::pair<int, int>> allPoses() {
    std::vector<std::pair<int, int>> poses;
    for (int first = 1; first < Signal::kLength; ++first) {
        for (int last = first + 1; last < Signal::kLength - 1; ++last) {
            poses.emplace_back(first, last);
        }
    }
    return poses;
}

TEST(ToySignal, OneClassifierFromAFewPosesFindsTheOthers) {
    Random random(Seed(1) / 0);
    const std::vector<std::pair<int, int>> poses = allPoses();
    std::vector<Sample> positives;
    std::vector<Sample> negatives;
    for (int scene = 0; scene < 400; ++scene) {
        const std::pair truth = std::array{std::pair{4, 9}, std::pair{10, 20}}[scene % 2];
        const Signal signal(truth.first, truth.second, random);
        for (const auto& pose : poses) {
            (pose == truth ? positives : negatives).push_back(signal.featuresAt(pose.first, pose.second));
        }
    }
    const std::vector<TableFern> stumps =
        boost(positives, negatives,
              {.depth = 1, .candidates = 4, .draws = 2000, .shrinkage = 0.5, .weighting = Weighting::Exponential}, 24,
              Seed(1));
    std::size_t right = 0;
    for (const auto& truth : poses) {
        const Signal signal(truth.first, truth.second, random);
        const auto scoreOf = [&](const std::pair<int, int>& pose) {
            const Sample sample = signal.featuresAt(pose.first, pose.second);
            int score = 0;
            for (const TableFern& stump : stumps) {
                score +=
                    stump.leaves[stump.leafIndex([&](int test) { return sample.responses[stump.features[test]]; })];
            }
            return score;
        };
        right += std::ranges::max(poses, {}, scoreOf) == truth ? 1 : 0;
    }
    EXPECT_GE(right, poses.size() * 98 / 100);
}

std::vector<BinaryCounts> countsOf(const Scene& scene, int side) {
    Pyramid pyramid;
    pyramid.build(scene.view());
    std::vector<BinaryCounts> cells;
    countBinaryEdges(pyramid, {{16 * kOnePixel}, {16 * kOnePixel}}, side, cells);
    return cells;
}

TEST(BinaryEdges, AreThoseOfFigure7) {
    const Scene scene = noise(80, 80, 1);
    const std::vector<BinaryCounts> cells = countsOf(scene, 10);
    const std::array<cv::Point, 4> ways{{{1, 0}, {1, 1}, {0, 1}, {-1, 1}}};
    const auto step = [&](cv::Point from, cv::Point by) {
        return scene.grey.at<std::uint8_t>(from + by) - scene.grey.at<std::uint8_t>(from);
    };
    for (int cell = 0; cell < 100; ++cell) {
        std::array<std::uint8_t, kOrientations> edges{};
        std::array<std::uint8_t, kGreyBins> greys{};
        for (int pixel = 0; pixel < 16; ++pixel) {
            const cv::Point u(16 + cell % 10 * 4 + pixel % 4, 16 + cell / 10 * 4 + pixel / 4);
            ++greys[scene.grey.at<std::uint8_t>(u) / 16];
            for (int way = 0; way < 4; ++way) {
                const cv::Point along = ways[way];
                const cv::Point aside(-along.y, along.x);
                const std::array others{step(u, aside),         step(u, -aside),         step(u, -along),
                                        step(u + along, aside), step(u + along, -aside), step(u + along, along)};
                if (std::ranges::all_of(others,
                                        [&](int other) { return std::abs(other) < std::abs(step(u, along)); })) {
                    ++edges[way + (step(u, along) > 0 ? 0 : 4)];
                }
            }
        }
        ASSERT_TRUE(std::ranges::equal(edges, std::span(cells[cell].edges).first(kOrientations))) << cell;
        ASSERT_EQ(greys, cells[cell].greys) << cell;
    }
}

TEST(BinaryEdges, AStepShowsAtEveryScaleAndFaintNoiseAtNone) {
    Scene scene{noise(80, 80, 1).grey / 40};
    scene.grey.colRange(36, 80) += 100;
    const std::vector<BinaryCounts> cells = countsOf(scene, 10);
    for (int scale = 0; scale < kBinaryScales; ++scale) {
        EXPECT_EQ(cells[54].edges[std::size_t{kOrientations} * scale], 4 << scale);
    }
    for (int x = 0; x < 10; ++x) {
        EXPECT_EQ(cells[50 + x].varies, x >= 3 && x <= 6) << x;
    }
    EXPECT_THAT(cells[50].edges, testing::Each(0));
}

double plainShareResponse(const WindowMaps& maps, FeatureKind kind, const PlacedFeature& placed) {
    const auto sum = [&](int window, const auto& valueAt) {
        const auto [corner, width, height] = placed.windows[window];
        double total = 0;
        for (int i = 0; i < width * height; ++i) {
            total += valueAt(corner % WindowMaps::kStride + i % width, corner / WindowMaps::kStride + i / width);
        }
        return total;
    };
    const auto count = [&](int window, int map) {
        return sum(window, [&](int x, int y) { return plain::cellValue(maps, map, x, y); });
    };
    if (kind == FeatureKind::EdgeShare) {
        const double varying = sum(0, [&](int x, int y) {
            const std::uint16_t* corner = &maps.varying()[y * WindowMaps::kStride + x];
            return corner[WindowMaps::kStride + 1] - corner[WindowMaps::kStride] - corner[1] + corner[0];
        });
        return placed.maps[0] == kVarianceMap ? kMaxResponse * varying / sum(0, [](int, int) { return 1; })
                                              : kShareScale * count(0, placed.maps[0]) / std::max(varying, 1.0);
    }
    std::array<cv::Vec<double, kOrientations>, 2> histograms;
    for (int window = 0; window < 2; ++window) {
        for (int bin = 0; bin < kOrientations; ++bin) {
            histograms[window][bin] = count(window, placed.maps[0] / 8 * 8 + (placed.maps[window] + bin) % 8);
        }
        histograms[window] /= std::max(cv::norm(histograms[window], cv::NORM_L1), 1.0);
    }
    return 64 * cv::norm(histograms[0] - histograms[1], cv::NORM_L1);
}

TEST(BinaryEdges, SharesAndTheirDistancesFollowTheirDefinition) {
    Scene scene = clutter(300, 300, 2);
    scene.grey.colRange(0, 150) += noise(150, 300, 1).grey / 4;
    Pyramid pyramid;
    pyramid.build(scene.view());
    WindowMaps maps;
    maps.compute(pyramid, {{150, 120}, 20}, MapKind::Binary);
    const FeatureRecipe recipe{
        {FeatureKind::EdgeShare, FeatureKind::ShareDistance}, {Frame::Head, Frame::Belly, Frame::HeadBelly}, true};
    for (const PoseFeature& feature : drawPoseFeatures(recipe, 300, Seed(1))) {
        const PlacedFeature placed = place(feature, {-4, 5});
        const double expected = std::min<double>(plainShareResponse(maps, feature.kind, placed), kMaxResponse);
        onEveryTarget([&] {
            std::uint8_t response = 0;
            respond(maps, feature.kind, &placed, std::array<std::uint16_t, 1>{}, &response);
            ASSERT_NEAR(response, expected, 1.6) << static_cast<int>(feature.kind);
        });
    }
}

TEST(BinaryEdges, AHeadsResponsesAreTheSameInAnyTile) {
    const Scene scene = clutter(300, 300, 2);
    Pyramid pyramid;
    pyramid.build(scene.view());
    const HeadRecipe recipe = loadRecipe("paper-hb").head;
    std::vector<PlacedHeadFeature> features;
    for (const PoseFeature& feature : drawPoseFeatures(loadRecipe("paper-hb").belly.features, 200, Seed(1))) {
        features.push_back(placeOnHead(feature, recipe.lattice.windowFrameCells()));
    }
    const auto responsesAt = [&](const Tile& tile, const HeadCell& cell) {
        TileMaps maps;
        maps.compute(pyramid, tile);
        std::vector<std::uint8_t> responses(features.size());
        maps.respond(features, cell, responses.data());
        return responses;
    };
    const Tile tile = tilesFor(recipe.lattice, 300, 300, {20, 20}).back();
    const HeadCell last{tile.columns - 1, tile.rows - 1};
    EXPECT_EQ(responsesAt(tile, last),
              responsesAt(Tile::around(recipe.lattice, tile.headAt(last.column, last.row)), {}));
}

TEST(BinaryEdges, TheScanAddsUpEachCellsOwnResponses) {
    const Scene scene = clutter(200, 200, 2);
    Pyramid pyramid;
    pyramid.build(scene.view());
    const Recipe recipe = loadRecipe("paper-hb");
    HeadLevel level{.lattice = recipe.head.lattice, .windows = Cascade<PoseFeature>(4)};
    const std::vector<PoseFeature> features = drawPoseFeatures(recipe.belly.features, 32, Seed(1));
    std::vector<PlacedHeadFeature> placed;
    for (std::size_t i = 0; i < features.size(); ++i) {
        placed.push_back(placeOnHead(features[i], level.lattice.windowFrameCells()));
        level.windows[i / 8].ferns[i % 8] = {{features[i]}, {6, kUnusedTest, kUnusedTest, kUnusedTest}, {-9, 7}};
    }
    const Tile tile = tilesFor(level.lattice, 200, 200, {20, 20}).front();
    TileMaps maps;
    maps.compute(pyramid, tile);
    std::vector<HeadCell> cells = maps.scan(level);
    ASSERT_EQ(std::ssize(cells), tile.columns * tile.rows);
    for (const HeadCell& cell : cells) {
        std::array<std::uint8_t, 32> responses{};
        maps.respond(placed, cell, responses.data());
        ASSERT_EQ(cell.score,
                  16 * std::ranges::count_if(responses, [](int value) { return value > 6; }) - std::ptrdiff_t{9} * 32);
    }
    const int best = std::ranges::max(cells, {}, &HeadCell::score).score;
    level.windows.back().bound = static_cast<std::int16_t>(best);
    EXPECT_GT(std::erase_if(cells, [&](const HeadCell& cell) { return cell.score < best; }), 0U);
    EXPECT_EQ(maps.scan(level), cells);
}

TEST(PaperRecipes, HaveThePapersNumbers) {
    for (const char* name : {"paper-hb", "paper-h+b"}) {
        const Recipe recipe = loadRecipe(name);
        for (const BoostingRecipe& level : {recipe.head.boosting, recipe.belly.boosting}) {
            EXPECT_EQ(
                std::tuple(level.ferns, level.depth, level.blockAfter(0), level.blockAfter(2400), level.candidates),
                std::tuple(2500, 1, 100, 100, 10000));
        }
    }
}

TEST(PaperRecipes, ThePartsDetectorsWindowsFollowTheBellyAlone) {
    for (const PoseFeature& feature : drawPoseFeatures(loadRecipe("paper-h+b").belly.features, 100, Seed(1))) {
        const PlacedFeature left = place(feature, {-1, 0});
        const PlacedFeature right = place(feature, {0, 0});
        EXPECT_EQ(left.maps, right.maps);
        EXPECT_NEAR(right.windows[0].corner - left.windows[0].corner, 2, 1);
    }
}

TEST(PaperRecipes, LearnToFindTheirShareOfTheCats) {
    const std::string small = "ferns = 60\nblock = 20\nfirst_block = 20\nfeatures = 300\ndraws = 1000\nviews = 200\n";
    const Recipe recipe =
        parseRecipe("base = 'paper-hb'\ntrue_positive_rate = 0.5\n[head]\nsmallest_radius = 15\nscenes = 15\n" + small +
                        "[belly]\n" + small,
                    "small");
    Checkpoint none;
    const ModelData model = train(
        toyScenes(120, 0), recipe, 1, {}, [](const std::string&, double) {}, none);
    EXPECT_EQ(featuresOf(model.get(kHeadSection).windows).size(), 60U);
    const auto resultAt = [&](double threshold) {
        Detector detector(Model(std::make_shared<Hierarchy>(decodeModel(encodeModel(model), "small"))),
                          {.threshold = threshold, .minRadius = 15});
        std::vector<ScoredPicture> pictures;
        for (const Scene& scene : toyScenes(40, 1000)) {
            pictures.push_back({scene.cats, detector.detect(scene.view())});
        }
        return evaluate(pictures, Criterion::Pose);
    };
    EXPECT_GE(resultAt(0).recallAtRate.back(), 0.85);
    EXPECT_THAT(resultAt(0.5).recall, testing::AllOf(testing::Gt(0.35), testing::Lt(0.9)));
}

} // namespace
} // namespace fctf::test
