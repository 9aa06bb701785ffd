#include "random.h"
#include "support/checks.h"
#include "tracker.h"

namespace fctf::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const Event kEnter{Event::Type::Enter, 1};

constexpr Box kFrame{0, 0, 2600, 480};

Cat catAt(double x, double score = 0.99) {
    return {.head = {{x, 100}, 20}, .belly = {x + 10, 140}, .score = score, .body = {x - 20, 80, x + 40, 200}};
}

/// What the frame shows of a cat that faces away, with its head guessed anywhere in it.
Cat turnedAway(const Box& whole, Random& random, double score = 0.99) {
    const Box body = intersectionOf(whole, kFrame);
    const Point head{random.between(body.left, body.right), random.between(body.top, body.bottom)};
    return {.head = {head, random.between(10, 30)},
            .belly = centreOf(body),
            .score = score,
            .body = body,
            .headSeen = false};
}

struct Film {
    std::vector<Cat> show(const std::vector<Cat>& sightings, std::optional<Cat> faint = {}) {
        const Moment now{time, time, stalled};
        time += 1 / rate;
        tracker.configure({.leaveAfter = leaveAfter, .frame = kFrame});
        return tracker.update(sightings, now, [&](const Cat&, const Tracker::Accepts& accepts) {
            return faint && accepts(*faint) ? faint : std::nullopt;
        });
    }

    void hold(const std::vector<Cat>& sightings, double seconds) {
        for (const double end = time + seconds - 1e-6; time < end;) {
            show(sightings);
        }
    }

    void stall(double seconds) {
        time += seconds;
        stalled += seconds;
    }

    /// When the next event comes, if it does within `limit` seconds of showing the same.
    std::optional<double> timeOfEvent(const std::vector<Cat>& sightings, double limit,
                                      const std::optional<Cat>& faint = {}) {
        for (const double end = time + limit; time < end;) {
            const double now = time;
            show(sightings, faint);
            if (!tracker.takeEvents().empty()) {
                return now;
            }
        }
        return std::nullopt;
    }

    double rate = 30;
    double leaveAfter = 0;
    double time = 0;
    double stalled = 0;
    Tracker tracker{};
};

TEST(Tracker, WhatOnlyNowAndThenPassesForACatNeverEnters) {
    Film film;
    for (int frame = 0; frame < 900; ++frame) {
        film.show(frame % 3 == 0 ? std::vector{catAt(100, 0.7)} : std::vector<Cat>());
    }
    EXPECT_THAT(film.tracker.takeEvents(), IsEmpty());
}

TEST(Tracker, ARumpIsNoSecondCatUntilItStandsApart) {
    Film film;
    Random random(Seed(1) / 0);
    film.hold({catAt(100)}, 1);
    EXPECT_EQ(film.show({catAt(100), turnedAway({110, 40, 170, 150}, random)}).size(), 1U);
    EXPECT_EQ(film.show({catAt(100), turnedAway({150, 40, 210, 150}, random)}).size(), 2U);
}

TEST(Tracker, WhatStoodBehindACatDoesNotProlongItsVisit) {
    Film film;
    Random random(Seed(1) / 0);
    film.hold({catAt(100)}, 1);
    film.tracker.takeEvents();
    EXPECT_LT(film.timeOfEvent({}, 60, turnedAway({95, 120, 125, 160}, random, 0.55)).value_or(60), 11.5);
}

TEST(Tracker, TheSurerTheCatTheSoonerItEntersAtAnyFrameRate) {
    for (const double rate : {10, 30, 120}) {
        EXPECT_EQ(Film{rate}.timeOfEvent({catAt(100, 0.96)}, 5), 0);
        EXPECT_NEAR(Film{rate}.timeOfEvent({catAt(100, 0.9)}, 5).value_or(0), 0.3, 0.01);
        EXPECT_NEAR(Film{rate}.timeOfEvent({catAt(100, 0.51)}, 5).value_or(0), 1.5, 0.01);
        EXPECT_FALSE(Film{rate}.timeOfEvent({catAt(100, 0.49)}, 5));
    }
}

TEST(Tracker, SmoothsTheTiltTheShortWayRoundAndFollowsASuddenTurn) {
    Film film;
    const auto shown = [&](double tilt) {
        Cat cat = catAt(100, 0.99);
        cat.tilt = tilt;
        return film.show({cat}).at(0).tilt.value_or(0);
    };
    EXPECT_EQ(shown(177), 177);
    EXPECT_NEAR(shown(-179), 178.2, 0.2);
    EXPECT_NEAR(shown(120), 120, 1e-9);
}

TEST(Tracker, OccasionalFalseAlarmsNeverEnter) {
    Film film;
    for (int second = 0; second < 100; ++second) {
        EXPECT_EQ(film.show({catAt(100, 0.9)}).size(), 1U);
        EXPECT_THAT(film.show({}), IsEmpty());
        ASSERT_FALSE(film.timeOfEvent({}, 1));
    }
    film.tracker.endAll();
    EXPECT_THAT(film.tracker.takeEvents(), IsEmpty());
}

TEST(Tracker, AStillPictureGivesItsCatAndItsEvents) {
    Film film;
    EXPECT_EQ(film.show({catAt(100, 0.6)}).at(0).id, 1);
    film.tracker.endAll();
    EXPECT_THAT(film.tracker.takeEvents(), ElementsAre(kEnter, Event{Event::Type::Leave, 1, 0, 0}));
}

TEST(Tracker, ALeaveHasTheDurationAndTheBestFrame) {
    Film film{4};
    for (const double score : {0.96, 0.7, 0.99, 0.98, 0.6}) {
        film.show({catAt(100, score)});
    }
    film.show({});
    film.tracker.endAll();
    EXPECT_THAT(film.tracker.takeEvents(), ElementsAre(kEnter, Event{Event::Type::Leave, 1, 1, 0.5}));
}

TEST(Tracker, AHiddenCatIsDrawnBrieflyAndKeepsItsIdLonger) {
    Film film{10};
    film.show({catAt(100)});
    for (int frame = 1; frame < 28; ++frame) {
        EXPECT_EQ(film.show({}).size(), frame <= 3 ? 1U : 0U) << frame;
    }
    EXPECT_EQ(film.show({catAt(300, 0.6)}).at(0).id, 1);
    EXPECT_THAT(film.tracker.takeEvents(), ElementsAre(kEnter));
}

TEST(Tracker, FaintSightingsProlongAVisitOnlyForAWhile) {
    const auto leavesAt = [](const Cat& faint) {
        Film film;
        film.timeOfEvent({catAt(100)}, 1);
        return film.timeOfEvent({}, 1000, faint).value_or(0);
    };
    EXPECT_NEAR(leavesAt(catAt(100, 0.05)), 10, 0.1);
    EXPECT_NEAR(leavesAt(catAt(130, 0.3)), 10, 0.1);
    EXPECT_NEAR(leavesAt(catAt(105, 0.3)), 600, 0.1);
}

TEST(Tracker, OneMissDoesNotEndAnythingOnASlowCamera) {
    Film film{0.2};
    for (int frame = 0; frame < 10; ++frame) {
        film.show(frame % 2 == 0 ? std::vector{catAt(100, 0.9)} : std::vector<Cat>());
    }
    EXPECT_THAT(film.tracker.takeEvents(), ElementsAre(kEnter));
}

TEST(Tracker, SmoothsJitterWithoutLagging) {
    for (const double speed : {0, 40, 200}) {
        Film film;
        Random random(Seed(1) / 0);
        double lag = 0;
        double squares = 0;
        constexpr int kFrames = 300;
        for (int frame = 0; frame < kFrames; ++frame) {
            const double x = 100 + speed * film.time;
            const double error = film.show({catAt(x + random.normal(0.6))}).at(0).head.centre.x - x;
            lag += error / kFrames;
            squares += error * error / kFrames;
        }
        EXPECT_NEAR(lag, 0, 0.15) << speed;
        EXPECT_LT(std::sqrt(squares), 0.7 * 0.6) << speed;
    }
}

TEST(Tracker, FollowsASuddenJumpAtOnce) {
    Film film;
    film.timeOfEvent({catAt(100, 0.6)}, 2);
    EXPECT_THAT(film.show({catAt(125)}), ElementsAre(hasHead(catAt(125).head, 0.01)));
}

TEST(Tracker, SaysWhetherACatHasEntered) {
    Film film;
    for (bool entered = false; film.time < 1;) {
        const Cat cat = film.show({catAt(100, 0.9)}).at(0);
        entered = entered || !film.tracker.takeEvents().empty();
        ASSERT_EQ(cat.entered, entered);
        ASSERT_EQ(entered, film.time > 0.32);
    }
}

TEST(Tracker, AStillCatThatIsHiddenKeepsItsVisitForTenSeconds) {
    for (const double rate : {2, 30}) {
        for (const auto& [hidden, returnsAt, id] :
             {std::tuple{4.5, 300, 1}, {9.5, 305, 1}, {11, 300, 2}, {5, 500, 2}}) {
            Film film{rate};
            film.hold({catAt(300)}, 2);
            film.hold({}, hidden);
            EXPECT_THAT(film.show({catAt(returnsAt)}), ElementsAre(testing::Field(&Cat::id, id))) << hidden;
        }
    }
}

TEST(Tracker, ACatThatSeemsToShrinkAsItIsCoveredWasStillAtRest) {
    Film film;
    film.hold({catAt(300)}, 2);
    Random random(Seed(1) / 0);
    for (Box body = catAt(300).body; body.top < 160; body.top += 8) {
        film.show({turnedAway(body, random)});
    }
    film.hold({}, 6);
    EXPECT_EQ(film.show({catAt(300)}).at(0).id, 1);
}

TEST(Tracker, ACatThatWalksOffOrRestsAtTheEdgeIsNotAwaited) {
    const auto leavesAfter = [](double x, double speed, double leaveAfter = 0) {
        Film film{.leaveAfter = leaveAfter};
        while (film.time < 2) {
            film.show({catAt(x + speed * film.time)});
        }
        film.tracker.takeEvents();
        return film.timeOfEvent({}, 100).value_or(0) - 2;
    };
    EXPECT_NEAR(leavesAfter(300, 0), 10, 0.1);
    EXPECT_NEAR(leavesAfter(300, 80), 3, 0.1);
    EXPECT_NEAR(leavesAfter(20, 0), 3, 0.1);
    for (const double leaveAfter : {0.2, 5.0, 30.0}) {
        EXPECT_NEAR(leavesAfter(300, 0, leaveAfter), leaveAfter, 0.1);
        EXPECT_NEAR(leavesAfter(20, 80, leaveAfter), leaveAfter, 0.1);
    }
}

TEST(Tracker, FaintSightingsDoNotMoveAGivenLimit) {
    for (const double leaveAfter : {1, 30}) {
        Film film{.leaveAfter = leaveAfter};
        film.timeOfEvent({catAt(100)}, 1);
        EXPECT_NEAR(film.timeOfEvent({}, 100, catAt(100, 0.05)).value_or(0), leaveAfter, 0.1);
    }
}

TEST(Tracker, AfterAStallOnlyACatInTheSamePlaceIsTheSame) {
    for (const auto& [x, leaveAfter, id] : {std::tuple{305, 0, 1}, {900, 0, 2}, {305, 20, 2}, {900, 100, 1}}) {
        Film film{30, static_cast<double>(leaveAfter)};
        film.hold({catAt(300)}, 2);
        film.stall(55);
        EXPECT_THAT(film.show({catAt(x)}), ElementsAre(testing::Field(&Cat::id, id))) << x << " " << leaveAfter;
    }
}

TEST(Tracker, AfterACutOnlyWhatIsClearlySeenIsReported) {
    Film film;
    film.hold({catAt(300)}, 1);
    film.tracker.cut();
    while (film.time < 2) {
        ASSERT_THAT(film.show({}, catAt(300, 0.3)), IsEmpty());
    }
    EXPECT_EQ(film.show({catAt(300, 0.6)}).at(0).id, 1);
    EXPECT_THAT(film.show({catAt(900)}, catAt(300, 0.05)), ElementsAre(hasHead(catAt(900).head)));
}

TEST(Tracker, NeverPutsTwoIdsOnOneCat) {
    Film film;
    for (int frame = 0; frame <= 20; ++frame) {
        film.show({catAt(300), catAt(500 - 8 * frame)});
    }
    // The second is expected to walk on, over the first.
    film.hold({catAt(300)}, 0.13);
    EXPECT_THAT(film.show({catAt(300)}), ElementsAre(testing::Field(&Cat::id, 1)));
}

TEST(Tracker, ACatKeepsItsIdWhateverItDoes) {
    for (const double rate : {2, 30}) {
        Film film{rate};
        Random random(Seed(1) / 0);
        const auto show = [&](const Box& whole, double score = 0.99) {
            Cat sighting = turnedAway(whole, random, score);
            sighting.headSeen = random.chance(0.3);
            sighting.tilt = 10;
            const std::vector<Cat> cats = film.show({sighting});
            ASSERT_EQ(cats.size(), 1U) << rate << " " << film.time;
            EXPECT_EQ(cats[0].id, 1);
            EXPECT_EQ(cats[0].tilt.has_value(), sighting.headSeen);
            EXPECT_EQ(intersectionOf(cats[0].body, kFrame), cats[0].body);
            EXPECT_GT(overlapOf(cats[0].body, sighting.body), 0.6) << rate << " " << film.time;
        };
        // It trots in, stands up, curls up, dozes where it is hard to see, and goes half out of the frame and back.
        while (film.time < 3) {
            show({200 * film.time - 130, 200, 200 * film.time + 30, 290});
        }
        for (const auto& [body, score, until] :
             {std::tuple{Box{520, 110, 600, 290}, 0.99, 5}, {{510, 230, 600, 290}, 0.2, 100}}) {
            while (film.time < until) {
                show(body, score);
            }
        }
        while (film.time < 106) {
            const double left = 200 * std::abs(film.time - 103) - 90;
            show({left, 200, left + 160, 290});
        }
        EXPECT_THAT(film.tracker.takeEvents(), ElementsAre(kEnter));
    }
}

TEST(Tracker, AGuessedHeadIsSteadiedOnAWalkingBodyAndASeenOneIsFollowed) {
    Film film;
    Random random(Seed(1) / 0);
    Box body;
    while (film.time < 5) {
        body = {200 * film.time, 200, 200 * film.time + 160, 290};
        const Cat cat = film.show({turnedAway(body, random)}).at(0);
        if (film.time > 1) {
            EXPECT_NEAR(cat.body.left, body.left, 0.5);
            EXPECT_LT(distance(cat.belly, centreOf(body)), 0.5);
            EXPECT_LT(distance(cat.head.centre, centreOf(body)), 32);
        }
    }
    const Cat facing{.head = {{body.right - 20, 220}, 22}, .belly = centreOf(body), .score = 0.99, .body = body};
    EXPECT_EQ(film.show({facing}).at(0).head, facing.head);
}

TEST(Tracker, CatsThatCrossFacingAwayKeepTheirIds) {
    for (const double rate : {2, 30}) {
        Film film{rate};
        Random random(Seed(1) / 0);
        std::vector<Cat> cats;
        while (film.time < 6) {
            const double walked = 100 * film.time;
            cats = film.show({turnedAway({walked + 20, 200, walked + 180, 290}, random),
                              turnedAway({650 - walked, 220, 810 - walked, 310}, random)});
        }
        ASSERT_EQ(cats.size(), 2U);
        EXPECT_GT(cats[0].body.left, cats[1].body.right);
        EXPECT_EQ(film.tracker.takeEvents().size(), 2U);
    }
}

} // namespace
} // namespace fctf::test
