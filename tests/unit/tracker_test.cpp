#include "random.h"
#include "support/checks.h"
#include "tracker.h"

namespace fctf::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr Event kEnter{Event::Type::Enter, 1};

Cat catAt(double x, double score = 0.99) {
    return {{{x, 100}, 20}, {x + 10, 140}, score};
}

struct Film {
    std::vector<Cat> show(const std::vector<Cat>& sightings, std::optional<Cat> faint = {}) {
        const Moment now{time, time};
        time += 1 / rate;
        return tracker.update(sightings, 0.5, now, [&](const Cat&) { return faint; });
    }

    /// When the next event comes, if it does within `limit` seconds of showing the same.
    std::optional<double> timeOfEvent(const std::vector<Cat>& sightings, double limit, std::optional<Cat> faint = {}) {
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
    double time = 0;
    Tracker tracker{};
};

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

} // namespace
} // namespace fctf::test
