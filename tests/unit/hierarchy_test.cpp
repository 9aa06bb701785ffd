#include <opencv2/imgproc.hpp>

#include <fctf/detector.h>

#include "belly/belly_level.h"
#include "cat_search.h"
#include "head/head_level.h"
#include "head/scan.h"
#include "head/tiles.h"
#include "judges/head_network.h"
#include "model_format.h"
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
                const int score = plain::headScores(heads_, channels, cell % tile.columns, cell / tile.columns).back();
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
        const BellyLevel& level = bellies_.level();
        BellyScores all = bellies_.start(pyramid_, head);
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

    const HeadLevel heads_ = readModel(kToyModelFile).get(kHeadSection);
    const BellySearch bellies_{readModel(kToyModelFile).get(kBellySection)};
    Circle head_{{90, 50}, 25};
    Scene scene_;
    Pyramid pyramid_;
    std::vector<Tile> tiles_ = tilesFor(heads_.lattice, 200, 160);
};

/// Proposes what it is given.
struct FixedEntry : Entry {
    Proposals proposals;

    explicit FixedEntry(const std::vector<Cat>& poses) {
        for (const Cat& pose : poses) {
            proposals.candidates.push_back({pose});
        }
    }
    [[nodiscard]] std::string describe() const override { return "fixed"; }
    [[nodiscard]] Proposals propose(const Query& /*query*/, const Proposals& /*earlier*/) const override {
        return proposals;
    }
};

struct CountingJudge : Judge {
    double certainty = 0;
    mutable int count = 0;

    [[nodiscard]] std::string describe() const override { return "counts"; }
    [[nodiscard]] Turn turn() const override { return Turn::Examining; }
    bool judge(const Query& /*query*/, Candidate& candidate) const override {
        candidate.certainty = certainty;
        return ++count > 0;
    }
};

TEST_F(Search, ASureHeadSparesThoseThatLieOnIt) {
    Hierarchy hierarchy(readModel(kToyModelFile));
    const FixedEntry entry(std::vector(3, Cat{head_, {}}));
    hierarchy.entries = {&entry};
    for (const auto& [certainty, judged] : {std::pair{20, 1}, {-20, 3}}) {
        CountingJudge judge;
        judge.certainty = certainty;
        hierarchy.judges = {&judge};
        EXPECT_EQ(findCandidates(hierarchy, {pyramid_}).size(), 1U);
        EXPECT_EQ(judge.count, judged);
    }
}

TEST_F(Search, EntriesAreJoinedIntoOnePoseACat) {
    const Cat facing{.head = {{40, 40}, 15}, .belly = {50, 70}, .body = {20, 20, 90, 100}, .headSeen = false};
    const Cat away{.head = {{150, 40}, 15}, .belly = {150, 70}, .body = {120, 20, 190, 100}, .headSeen = false};
    const Circle face{{44, 42}, 17};
    const Circle loneFace{{100, 135}, 14};
    const FixedEntry bodies({facing, away});
    const FixedEntry heads({{.head = face, .belly = {}, .tilt = 5}, {loneFace, loneFace.centre}});
    Hierarchy hierarchy(readModel(kToyModelFile));
    hierarchy.entries = {&bodies, &heads};
    hierarchy.judges = {};
    const std::vector<Cat> cats = findCats(hierarchy, {pyramid_}, 0);
    ASSERT_EQ(cats.size(), 3U);
    EXPECT_EQ(std::tuple(cats[0].head, cats[0].headSeen, cats[0].tilt, cats[0].body, cats[0].belly),
              std::tuple(face, true, 5, facing.body, facing.belly));
    EXPECT_EQ(std::tuple(cats[1].head, cats[1].headSeen, cats[1].body), std::tuple(away.head, false, away.body));
    EXPECT_EQ(cats[2].head, loneFace);
    EXPECT_TRUE(contains(cats[2].body, loneFace.centre));
}

TEST_F(Search, TheHierarchyFindsThePoseThatExhaustiveSearchDoes) {
    const std::vector<Cat> cats = Detector(toyModel()).detect(scene_.view());
    ASSERT_THAT(cats, ElementsAre(hasHead(bestHeadOfAll().head, 0.35)));
    const Circle& head = cats[0].head;
    EXPECT_LT(distance(cats[0].belly, bellies_.summarise(allBellies(head), head).centre), 0.15 * head.radius);
    EXPECT_LT(distance(cats[0].belly, toyBelly(head_)), 0.5 * head.radius);
}

TEST_F(Search, BellyCellsThatSurviveHaveTheirExhaustiveScores) {
    WindowMaps maps;
    maps.compute(pyramid_, head_);
    const BellyScores alive = bellies_.score(pyramid_, head_, maps);
    const BellyScores all = allBellies(head_);
    EXPECT_LT(alive.cells.size(), all.cells.size());
    EXPECT_EQ(std::ranges::max(alive.scores), std::ranges::max(all.scores));
    for (std::size_t i = 0; i < alive.cells.size(); ++i) {
        EXPECT_EQ(alive.scores[i], all.scores[std::ranges::find(all.cells, alive.cells[i]) - all.cells.begin()]);
    }
}

TEST_F(Search, SplittingATileChangesNoScore) {
    HeadLevel level = heads_;
    for (Stage<HeadFeature>& stage : level.cascade) {
        stage.bound = kLowestBound;
    }
    const auto scan = [&](const Tile& tile) {
        TileMaps maps;
        maps.compute(pyramid_, tile);
        return maps.scan(level);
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

const Cat kBest{{{100, 100}, 20}, {100, 140}, 0.9};

TEST(Suppression, RemovesAlarmsThatCollideAreSimilarOrLieOnABetterHead) {
    const Cat sameBelly{{{140, 120}, 20}, {102, 141}, 0.4};
    const Cat similar{{{118, 100}, 26}, {130, 150}, 0.8};
    const Cat muzzle{{{100, 108}, 7}, {100, 115}, 0.7};
    for (const Cat& repeat : {sameBelly, similar, muzzle}) {
        EXPECT_THAT(suppress({repeat, kBest}), ElementsAre(kBest));
    }
}

TEST(Suppression, GoesByTheBodiesWhereAHeadIsOnlyAGuess) {
    const Cat whole{.head = {{40, 40}, 15}, .belly = {60, 60}, .score = 0.9, .body = {20, 20, 120, 100}};
    const Cat rump{
        .head = {{100, 80}, 8}, .belly = {95, 80}, .score = 0.6, .body = {70, 50, 120, 100}, .headSeen = false};
    const Cat beside{
        .head = {{42, 42}, 15}, .belly = {30, 90}, .score = 0.5, .body = {0, 30, 60, 160}, .headSeen = false};
    EXPECT_THAT(suppress({rump, beside, whole}), ElementsAre(whole, beside));
    Cat sure = whole;
    sure.score = 0.999;
    Cat tail = rump;
    tail.body = {90, 50, 140, 100};
    EXPECT_THAT(suppress({tail, whole}), ElementsAre(whole, tail));
    EXPECT_THAT(suppress({tail, sure}), ElementsAre(sure));
}

TEST(Suppression, KeepsTwoCatsCheekToCheek) {
    const Cat neighbour{{{126, 100}, 20}, {126, 140}, 0.8};
    EXPECT_THAT(suppress({neighbour, kBest}), ElementsAre(kBest, neighbour));
}

} // namespace
} // namespace fctf::test
