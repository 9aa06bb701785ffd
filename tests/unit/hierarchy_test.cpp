#include <opencv2/imgproc.hpp>

#include <fctf/detector.h>

#include "examination.h"
#include "head/clusters.h"
#include "head/scan.h"
#include "head/search.h"
#include "head/tiles.h"
#include "model_format.h"
#include "pictures/pictures.h"
#include "support/checks.h"
#include "support/pictures.h"
#include "support/plain.h"
#include "support/toy_cats.h"
#include "suppression.h"

namespace fctf::test {
namespace {

using testing::ElementsAre;

class Search : public testing::Test {
protected:
    Search() {
        cv::cvtColor(toyFrame({200, 160}, {head_}), scene_.grey, cv::COLOR_BGR2GRAY);
        pyramid_.build(scene_.view());
    }

    /// Every fern on every head cell.
    HeadAlarm bestHeadOfAll() {
        HeadAlarm best{{}, std::numeric_limits<int>::min()};
        for (const Tile& tile : tiles_) {
            Channels channels;
            tile.computeChannels(pyramid_, channels);
            for (int cell = 0; cell < tile.columns * tile.rows; ++cell) {
                const int score =
                    plain::headScores(model_.head, channels, cell % tile.columns, cell / tile.columns).back();
                best =
                    score > best.score ? HeadAlarm{tile.headAt(cell % tile.columns, cell / tile.columns), score} : best;
            }
        }
        return best;
    }

    /// Every fern on every belly cell.
    BellyScores allBellies(const Circle& head) {
        WindowMaps maps;
        maps.compute(pyramid_, head);
        const BellyLevel& level = model_.belly.level();
        BellyScores all = model_.belly.start(pyramid_, head);
        for (std::size_t i = 0; i < all.cells.size(); ++i) {
            for (const Stage<PoseFeature>& stage : level.cascade) {
                for (const Fern<PoseFeature>& fern : stage.ferns) {
                    all.scores[i] += fern.leaves[fern.leafIndex([&](int test) {
                        return plain::response(maps, fern.features[test], level.envelope[all.cells[i]].cell);
                    })];
                }
            }
        }
        return all;
    }

    const Hierarchy& model_ = toyModel().hierarchy();
    Circle head_{{90, 50}, 25};
    Scene scene_;
    Pyramid pyramid_;
    std::vector<Tile> tiles_ = tilesFor(model_.head.lattice, 200, 160);
};

TEST(Rivals, ASureHeadSparesThoseThatLieOnIt) {
    const cv::Mat photo = readPicture(FCTF_SAMPLE, Colours::Grey);
    Pyramid pyramid;
    pyramid.build(Scene{photo}.view());
    const Hierarchy& model = Model::builtIn().hierarchy();
    const Candidate head =
        examine(model, pyramid, findHeads(model.head, pyramid, tilesFor(model.head.lattice, photo.cols, photo.rows)))
            .at(0);
    const auto judged = [&](float bias) {
        ModelData data = decodeModel(embeddedCatModel(), "the built-in model");
        data.screen = {};
        data.network.bound = -1000;
        data.network.layers.back().biases[kLogOdds] += bias;
        int count = 0;
        judge(Hierarchy(data), pyramid, {head, head, head}, [&](const Circle&) { return ++count > 0; });
        return count;
    };
    EXPECT_EQ(judged(20), 1);
    EXPECT_EQ(judged(-20), 3);
}

TEST_F(Search, TheHierarchyFindsThePoseThatExhaustiveSearchDoes) {
    const std::vector<Cat> cats = Detector(toyModel()).detect(scene_.view());
    ASSERT_THAT(cats, ElementsAre(hasHead(bestHeadOfAll().head, 0.35)));
    const Circle& head = cats[0].head;
    EXPECT_LT(distance(cats[0].belly, model_.belly.summarise(allBellies(head), head).centre), 0.15 * head.radius);
    EXPECT_LT(distance(cats[0].belly, toyBelly(head_)), 0.5 * head.radius);
}

TEST_F(Search, BellyCellsThatSurviveHaveTheirExhaustiveScores) {
    WindowMaps maps;
    maps.compute(pyramid_, head_);
    const BellyScores alive = model_.belly.score(pyramid_, head_, maps);
    const BellyScores all = allBellies(head_);
    EXPECT_LT(alive.cells.size(), all.cells.size());
    EXPECT_EQ(std::ranges::max(alive.scores), std::ranges::max(all.scores));
    for (std::size_t i = 0; i < alive.cells.size(); ++i) {
        EXPECT_EQ(alive.scores[i], all.scores[std::ranges::find(all.cells, alive.cells[i]) - all.cells.begin()]);
    }
}

TEST_F(Search, SplittingATileChangesNoScore) {
    HeadLevel level = model_.head;
    for (Stage<HeadFeature>& stage : level.cascade) {
        stage.bound = kLowestBound;
    }
    const auto scan = [&](const Tile& tile) {
        Channels channels;
        tile.computeChannels(pyramid_, channels);
        return scanHeads(level, channels, tile.columns, tile.rows);
    };
    const Tile whole = tilesFor(level.lattice, 200, 160, {.smallest = 13}).front();
    std::vector<HeadCell> expected;
    for (const HeadCell& cell : scan(whole)) {
        if (cell.column >= 11 && cell.row >= 7) {
            expected.push_back({cell.column - 11, cell.row - 7, cell.score});
        }
    }
    ASSERT_FALSE(expected.empty());
    EXPECT_EQ(scan({level.lattice,
                    {whole.grid.x.from(22), whole.grid.y.from(7L * level.lattice.rowPixels())},
                    whole.columns - 11,
                    whole.rows - 7}),
              expected);
}

TEST(Tiles, CoverEveryHeadToWithinACell) {
    const std::vector<Tile> tiles = tilesFor({}, 1920, 1080);
    Random random(Seed(1) / 0);
    for (int trial = 0; trial < 300; ++trial) {
        const Circle head{{random.between(0, 1920), random.between(0, 1080)}, random.logBetween(24, 800)};
        EXPECT_TRUE(std::ranges::any_of(tiles, [&](const Tile& tile) {
            const Circle first = tile.headAt(0, 0);
            const Point last = tile.headAt(tile.columns - 1, tile.rows - 1).centre;
            const Point nearest{std::clamp(head.centre.x, first.centre.x, last.x),
                                std::clamp(head.centre.y, first.centre.y, last.y)};
            return Tolerance{.ratio = 1.13, .head = 0.25}.heads({nearest, first.radius}, head);
        })) << trial;
    }
}

TEST(Tiles, TheSmallestHeadFollowsThePicturesSize) {
    const auto smallest = [](int width, int height, const RadiusRange& wanted = {}) {
        return tilesFor({}, width, height, wanted)[0].headAt(0, 0).radius;
    };
    const double halfStep = std::sqrt(Lattice().scaleStep());
    EXPECT_NEAR(smallest(320, 240), 12 * halfStep, 0.01);
    EXPECT_NEAR(smallest(640, 480), 16 * halfStep, 0.01);
    EXPECT_NEAR(smallest(3840, 2160), 24 * halfStep, 0.01);
    EXPECT_NEAR(smallest(3840, 2160, {.largest = 20}), 20, 0.01);
}

TEST(Clusters, AverageNearbyAlarmsAndKeepOthersApart) {
    const auto clusters = clusterHeads({{{{50, 50}, 20}, 900}, {{{54, 50}, 22}, 900}, {{{80, 50}, 20}, 1280}});
    ASSERT_EQ(clusters.size(), 2U);
    EXPECT_EQ(clusters[0].peak, 10);
    EXPECT_EQ(clusters[0].support, 0);
    EXPECT_EQ(clusters[1].head, (Circle{{52, 50}, 21}));
    EXPECT_DOUBLE_EQ(clusters[1].support, std::log(2));
}

constexpr Cat kBest{{{100, 100}, 20}, {100, 140}, 0.9};

TEST(Suppression, RemovesAlarmsThatCollideAreSimilarOrLieOnABetterHead) {
    const Cat sameBelly{{{140, 120}, 20}, {102, 141}, 0.4};
    const Cat similar{{{118, 100}, 26}, {130, 150}, 0.8};
    const Cat muzzle{{{100, 108}, 7}, {100, 115}, 0.7};
    for (const Cat& repeat : {sameBelly, similar, muzzle}) {
        EXPECT_THAT(suppress({repeat, kBest}), ElementsAre(kBest));
    }
}

TEST(Suppression, KeepsTwoCatsCheekToCheek) {
    const Cat neighbour{{{126, 100}, 20}, {126, 140}, 0.8};
    EXPECT_THAT(suppress({neighbour, kBest}), ElementsAre(kBest, neighbour));
}

} // namespace
} // namespace fctf::test
