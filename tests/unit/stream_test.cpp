#include <set>
#include <thread>

#include <opencv2/imgproc.hpp>

#include <fctf/opencv.h>
#include <fctf/stream.h>

#include "head/tiles.h"
#include "pyramid.h"
#include "support/checks.h"
#include "support/pictures.h"
#include "support/toy_cats.h"

namespace fctf::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

const cv::Size kSize(400, 240);
constexpr Circle kLeft{{90, 70}, 24};
constexpr Circle kRight{{290, 110}, 20};

struct Camera {
    explicit Camera(const StreamOptions& options = {}, double framesPerSecond = 10)
        : stream(toyModel(), options), duration(1 / framesPerSecond) {}

    FrameReport show(const cv::Mat& picture) {
        FrameReport report = stream.process({.image = viewOf(picture), .pts = time, .duration = duration});
        time += duration;
        for (const Event& event : report.events) {
            events.push_back(cv::format("%s %d", event.type == Event::Type::Enter ? "enter" : "leave", event.id));
        }
        return report;
    }
    FrameReport show(const std::vector<Circle>& heads) { return show(toyFrame(kSize, heads)); }
    void hold(const std::vector<Circle>& heads, double seconds) {
        for (const double end = time + seconds - 1e-6; time < end;) {
            show(heads);
        }
    }

    Stream stream;
    double duration;
    double time = 0;
    std::vector<std::string> events;
};

const std::vector<Circle> kNobody;

/// As a camera sees it at night, in grey levels from `black` up.
cv::Mat darkened(const cv::Mat& picture, std::uint64_t seed, double black = 0) {
    cv::Mat levels;
    cv::cvtColor(picture, levels, cv::COLOR_BGR2GRAY);
    levels.convertTo(levels, CV_32F, 1.0 / 20, black);
    cv::Mat noise(levels.size(), CV_32F);
    cv::RNG(seed + 1).fill(noise, cv::RNG::NORMAL, 0, 1.5);
    cv::Mat dark;
    cv::add(levels, noise, dark, cv::noArray(), CV_8U);
    return dark;
}

TEST(Stream, WithoutTrackingOrGateFramesAreIndependent) {
    Camera camera({.track = false, .motionGate = false});
    Detector detector(toyModel());
    for (const Scene& scene : toyScenes(12, 500)) {
        const FrameReport report = camera.show(scene.grey);
        EXPECT_EQ(report.cats, detector.detect(scene.view()));
        EXPECT_TRUE(report.fresh);
    }
    EXPECT_THAT(camera.events, IsEmpty());
}

TEST(Stream, TheGateFindsWhatAFullSearchDoes) {
    Camera gated({.track = false});
    Camera full({.track = false, .motionGate = false});
    for (int frame = 0; frame < 40; ++frame) {
        std::vector<Circle> heads{kRight};
        if (frame % 20 > 4) {
            heads.push_back({{40.0 + 5 * (frame % 20), 70}, 16.0 + frame % 20});
        }
        const std::vector<Cat> expected = full.show(heads).cats;
        ASSERT_EQ(expected.size(), heads.size());
        const std::vector<Cat> cats = gated.show(heads).cats;
        ASSERT_EQ(cats.size(), expected.size()) << frame;
        for (const Cat& cat : expected) {
            EXPECT_THAT(cats, testing::Contains(hasHead(cat.head, 0.03))) << frame;
        }
    }
}

TEST(Stream, ASleepingCatIsKeptThroughNoiseAndUnrelatedMotion) {
    Camera camera;
    int searched = 0;
    for (int frame = 0; frame < 500; ++frame) {
        cv::Mat picture = toyFrame(kSize, {kLeft});
        if (frame / 10 == 20) {
            cv::rectangle(picture, {300 + frame % 10 * 5, 150, 30, 30}, cv::Scalar::all(255), cv::FILLED);
        }
        const FrameReport report = camera.show(withNoise(picture, 5, frame));
        ASSERT_THAT(report.cats, ElementsAre(hasHead(kLeft))) << frame;
        searched += report.fresh ? 1 : 0;
    }
    EXPECT_THAT(camera.events, ElementsAre("enter 1"));
    // Ten frames with motion, and a full look every five seconds.
    EXPECT_THAT(searched, testing::AllOf(testing::Ge(20), testing::Le(30)));
}

TEST(Stream, ACatThatFadesInSlowlyIsFoundBeforeAFullLook) {
    Camera camera({}, 100);
    for (int frame = 0; frame <= 200; ++frame) {
        cv::Mat picture;
        cv::addWeighted(toyFrame(kSize, {}), 1 - frame / 200.0, toyFrame(kSize, {kLeft}), frame / 200.0, 0, picture);
        camera.show(picture);
    }
    EXPECT_THAT(camera.events, ElementsAre("enter 1"));
}

TEST(Stream, AVisitEndsAtTheSameTimeAtAnyFrameRate) {
    for (const double rate : {2.0, 10.0, 60.0}) {
        Camera camera({}, rate);
        FrameReport report;
        while (camera.events.size() < 2 && camera.time < 20) {
            report = camera.show(camera.time < 2.001 ? std::vector{kLeft} : kNobody);
        }
        ASSERT_THAT(camera.events, ElementsAre("enter 1", "leave 1")) << rate;
        EXPECT_NEAR(report.pts.value_or(0), 12, 1.01 / rate);
        EXPECT_NEAR(report.events[0].duration, 2, 0.01);
        EXPECT_THAT(report.cats, IsEmpty());
        EXPECT_THAT(camera.stream.finish().events, IsEmpty());
    }
}

TEST(Stream, TwoCatsThatCrossKeepTheirIds) {
    Camera camera({}, 15);
    std::vector<Cat> first;
    for (int frame = 0; frame <= 50; ++frame) {
        const Circle behind{{50 + 6.0 * frame, 80}, 22};
        const Circle before{{350 - 6.0 * frame, 86}, 22};
        const std::vector<Cat> cats = camera.show({behind, before}).cats;
        first = frame == 0 ? cats : first;
        if (frame == 50) {
            ASSERT_EQ(cats.size(), 2U);
            EXPECT_THAT(cats[0], hasHead(first[0].head.centre.x < 200 ? behind : before));
            EXPECT_THAT(cats[1], hasHead(first[1].head.centre.x < 200 ? behind : before));
        }
    }
    EXPECT_THAT(camera.events, UnorderedElementsAre("enter 1", "enter 2"));
}

TEST(Stream, AKnownCatIsFollowedWhereANewOneWouldNotBeFound) {
    Camera camera;
    camera.show({kLeft});
    camera.stream.configure(toyModel(), {.search = {.threshold = 1}});
    for (int frame = 0; frame < 50; ++frame) {
        const Circle head{{kLeft.centre.x + frame, kLeft.centre.y}, kLeft.radius};
        ASSERT_THAT(camera.show({head, kRight}).cats, ElementsAre(hasHead(head, 0.1))) << frame;
    }
    EXPECT_THAT(camera.events, ElementsAre("enter 1"));
}

TEST(Stream, FramesWithoutTimestampsCountTheirDuration) {
    Stream stream(toyModel());
    stream.process({.image = viewOf(toyFrame(kSize, {kLeft})), .duration = 0.4});
    int frames = 1;
    for (; frames < 20 && stream.process({.image = viewOf(toyFrame(kSize, {})), .duration = 0.4}).events.empty();
         ++frames) {
    }
    EXPECT_EQ(frames, 8);
}

TEST(Stream, AJumpInTimeEndsAVisitAndIsNoPartOfIt) {
    for (const double to : {3600, 0}) {
        Camera camera;
        for (camera.time = 10; camera.time < 11.05;) {
            camera.show({kLeft});
        }
        camera.time = to;
        EXPECT_NEAR(camera.show({kLeft}).events.at(0).duration, 1, 0.01);
        EXPECT_THAT(camera.events, ElementsAre("enter 1", "leave 1", "enter 2"));
    }
}

TEST(Stream, ReversePlaybackEndsVisitsToo) {
    Camera camera;
    for (int frame = 0; frame < 50; ++frame) {
        camera.time = 100 - frame / 10.0;
        camera.show(frame < 5 ? std::vector{kLeft} : kNobody);
    }
    EXPECT_THAT(camera.events, ElementsAre("enter 1", "leave 1"));
}

TEST(Stream, ReorderedAndRepeatedTimestampsDoNotLengthenAVisit) {
    for (const auto& order : {std::array{0, 3, 1, 2}, {1, 0, 3, 2}, {0, 0, 2, 2}}) {
        for (const int direction : {1, -1}) {
            Camera camera;
            for (int frame = 0; frame < 40; ++frame) {
                camera.time = 50 + direction * (frame - frame % 4 + order[frame % 4]) / 10.0;
                camera.show({kLeft});
            }
            EXPECT_NEAR(camera.stream.finish().events.at(0).duration, 3.9, 0.11) << order[1] << " " << direction;
        }
    }
}

TEST(Stream, TwoCatsWithAStallBetweenAreTwoVisits) {
    for (const double rate : {2, 30}) {
        Camera camera({}, rate);
        camera.hold({kLeft}, 2);
        camera.time += 55;
        EXPECT_NEAR(camera.show({kRight}).events.at(0).duration, 2 - 1 / rate, 0.01);
        EXPECT_THAT(camera.events, ElementsAre("enter 1", "leave 1", "enter 2"));
    }
}

TEST(Stream, ASlowCameraKeepsOneVisitWhateverDurationItStates) {
    for (const double duration : {1.0 / 30, 8.0}) {
        Camera camera({}, 1 / duration);
        for (int frame = 0; frame < 8; ++frame) {
            camera.time = 8 * frame + frame % 3;
            camera.show({frame % 2 == 0 ? kLeft : kRight});
        }
        EXPECT_THAT(camera.events, ElementsAre("enter 1"));
    }
}

TEST(Stream, AStillCatOutlastsABlackoutUnlessTheUserSaysOtherwise) {
    for (const double leaveAfter : {0, 2}) {
        Camera camera({.leaveAfter = leaveAfter});
        camera.hold({kLeft}, 2);
        while (camera.time < 7) {
            ASSERT_THAT(camera.show(cv::Mat::zeros(kSize, CV_8UC3)).cats, IsEmpty());
        }
        EXPECT_THAT(camera.show({kLeft}).cats, ElementsAre(testing::Field(&Cat::id, leaveAfter == 0 ? 1 : 2)));
    }
}

TEST(Stream, AJumpShorterThanTheUsersLimitEndsNothing) {
    Camera camera({.leaveAfter = 300});
    camera.hold({kLeft}, 1);
    camera.time = 200;
    camera.show({kLeft});
    EXPECT_THAT(camera.events, ElementsAre("enter 1"));
}

TEST(Stream, AfterEachCutOnlyTheNewScenesCatIsReported) {
    for (const bool gate : {true, false}) {
        Camera camera({.motionGate = gate});
        Detector detector(toyModel());
        for (const Scene& scene : toyScenes(24, 700)) {
            const std::vector<Cat> alone = detector.detect(scene.view());
            for (int frame = 0; frame < 3; ++frame) {
                const std::vector<Cat> cats = camera.show(scene.grey).cats;
                ASSERT_EQ(cats.size(), alone.size()) << camera.time;
                for (const Cat& cat : alone) {
                    EXPECT_THAT(cats, testing::Contains(hasHead(cat.head))) << camera.time;
                }
            }
        }
    }
}

TEST(Stream, AChangeOfOptionsKeepsTheSightingsThatItAllows) {
    Camera camera({.track = false});
    const std::vector<Cat> both = camera.show({kLeft, kRight}).cats;
    const auto reportWith = [&](StreamOptions options) {
        options.track = false;
        camera.stream.configure(toyModel(), options);
        return camera.show({kLeft, kRight});
    };
    const FrameReport renamed = reportWith({.source = "hall", .leaveAfter = 5});
    EXPECT_EQ(renamed.cats, both);
    EXPECT_FALSE(renamed.fresh);
    EXPECT_THAT(reportWith({.region = Box{200, 0, 400, 240}}).cats, ElementsAre(hasHead(kRight)));
    EXPECT_THAT(reportWith({.search = {.minRadius = 40}}).cats, IsEmpty());
    EXPECT_EQ(reportWith({}).cats, both);
    EXPECT_THAT(reportWith({.search = {.threshold = 1}}).cats, IsEmpty());
}

TEST(Stream, AMasksBlackIsASixteenthOfItsBrightest) {
    const auto catsWith = [](std::uint8_t left, std::uint8_t right) {
        return Camera({.mask = std::make_shared<Mask>(Mask{2, 1, {left, right}})}).show({kLeft, kRight}).cats;
    };
    EXPECT_THAT(catsWith(0, 1), ElementsAre(hasHead(kRight)));
    EXPECT_THAT(catsWith(10, 160), ElementsAre(hasHead(kRight)));
    EXPECT_EQ(catsWith(11, 160).size(), 2U);
}

TEST(Stream, ABodyIsReportedInStoredPixels) {
    const cv::Mat upright = toyFrame(kSize, {kLeft});
    cv::Mat stored;
    cv::rotate(upright, stored, cv::ROTATE_90_COUNTERCLOCKWISE);
    const Box body = Camera().show(upright).cats.at(0).body;
    const FrameReport turned =
        Stream(toyModel()).process({.image = viewOf(stored), .orientation = Orientation::Clockwise});
    EXPECT_GT(overlapOf(turned.cats.at(0).body, {body.top, 400 - body.right, body.bottom, 400 - body.left}), 0.99);
}

TEST(Dark, ACatIsFoundInEitherRangeAndBesideALamp) {
    Detector detector(toyModel());
    for (const bool limited : {false, true}) {
        for (const bool lamp : {false, true}) {
            cv::Mat picture = darkened(toyFrame(kSize, {kLeft}), 0, limited ? 16 : 0);
            picture(cv::Rect(280, 0, lamp ? 100 : 1, 60)) = 255;
            ImageView view = viewOf(picture);
            view.limitedRange = limited;
            EXPECT_THAT(detector.detect(view), ElementsAre(hasHead(kLeft))) << limited << lamp;
        }
    }
}

TEST(Dark, ALitCatInADarkYardIsNotWashedOut) {
    const cv::Mat yard(480, 640, CV_8UC3, cv::Scalar::all(8));
    EXPECT_THAT(Detector(toyModel()).detect(viewOf(toyFrame(yard, {kRight}))), ElementsAre(hasHead(kRight)));
}

TEST(Dark, OnlyAPictureThatIsNineTenthsDarkIsBrightened) {
    for (const auto& [level, litRows, isDark] : {std::tuple{39, 9, true}, {40, 0, false}, {3, 13, false}}) {
        Scene scene{cv::Mat(100, 100, CV_8U, cv::Scalar(level))};
        scene.grey.rowRange(0, litRows).setTo(200);
        EXPECT_EQ(Brightening::of(scene.view(), false).has_value(), isDark) << level;
    }
}

TEST(Dark, TheGateSeesACatComeAndGoAndRestsInBetween) {
    Camera camera;
    int searched = 0;
    for (int frame = 0; frame < 48; ++frame) {
        const bool present = frame >= 5 && frame < 40;
        const FrameReport report =
            camera.show(darkened(toyFrame(kSize, present ? std::vector{kLeft} : kNobody), frame));
        if (frame < 40 || frame > 43) {
            ASSERT_EQ(report.cats.size(), present ? 1U : 0U) << frame;
        }
        searched += report.fresh && frame >= 25 && frame < 40 ? 1 : 0;
    }
    EXPECT_EQ(searched, 0);
    EXPECT_THAT(camera.events, ElementsAre("enter 1"));
}

TEST(Dark, AVisitGoesOnThroughDuskAndALightSwitchedOn) {
    Camera camera;
    for (int frame = 0; frame < 90; ++frame) {
        const cv::Mat picture = toyFrame(kSize, {kLeft}) * (frame < 80 ? std::pow(0.965, frame) : 1);
        ASSERT_THAT(camera.show(withNoise(picture, 1, frame)).cats, ElementsAre(hasHead(kLeft))) << frame;
    }
    EXPECT_THAT(camera.events, ElementsAre("enter 1"));
}

TEST(Stream, RefusesBadOptionsAndFramesAndCarriesOn) {
    Camera camera;
    const cv::Mat picture = toyFrame(kSize, {kLeft});
    EXPECT_THAT([&] { camera.stream.configure(toyModel(), {.interval = 0}); }, failsWith("interval"));
    EXPECT_THAT([&] { camera.stream.configure(toyModel(), {.leaveAfter = -1}); }, failsWith("leaves"));
    EXPECT_THAT([&] { camera.stream.configure(toyModel(), {.region = Box{9, 9, 9, 20}}); }, failsWith("region"));
    EXPECT_THAT(
        [&] {
            camera.stream.configure(toyModel(), {.mask = std::make_shared<Mask>(Mask{2, 2, {1}})});
        },
        failsWith("mask"));
    EXPECT_THAT([&] { camera.stream.process({}); }, failsWith("empty"));
    EXPECT_THAT([&] { camera.stream.process({.image = viewOf(picture), .pixelAspect = 0}); }, failsWith("aspect"));
    EXPECT_THAT([&] { camera.stream.process({.image = viewOf(picture), .pts = std::nan("")}); }, failsWith("pts"));
    EXPECT_EQ(camera.show(picture).cats.size(), 1U);
    EXPECT_THAT(
        [&] {
            Camera({.region = Box{500, 0, 600, 100}}).show(picture);
        },
        failsWith("outside the frame", "400x240"));
}

TEST(Stream, ALiveFramesPixelsAreFreeOnceItReturns) {
    Stream stream(toyModel());
    cv::Mat grey;
    cv::cvtColor(toyFrame({1920, 1080}, {{{1700, 900}, 30}}), grey, cv::COLOR_BGR2GRAY);
    // So short a frame leaves no time to wait.
    const FrameReport first = stream.process({.image = viewOf(grey), .duration = 1e-9, .live = true});
    grey = 0;
    EXPECT_THAT(first.time, testing::MatchesRegex("20[0-9-]{8}T[0-9:]{8}\\.[0-9]{3}Z"));
    EXPECT_EQ(first.events.size() + stream.finish().events.size(), 2U);
}

TEST(Stream, ALiveFrameWaitsForNoSearchAtAJumpOrARestart) {
    cv::Mat grey;
    cv::cvtColor(toyFrame({1280, 720}, {{{300, 200}, 40}}), grey, cv::COLOR_BGR2GRAY);
    for (const bool restarts : {false, true}) {
        // Such small heads make the search far longer than two calls.
        Stream stream(toyModel(), {.search = {.minRadius = 4, .threads = 1}});
        const auto show = [&](double pts) {
            return stream.process({.image = viewOf(grey), .pts = pts, .duration = 1e-9, .live = true});
        };
        // On a busy machine the search may still win the race, but not every time.
        bool waited = true;
        for (int attempt = 0; waited && attempt < 10; ++attempt) {
            stream.finish();
            const bool searching = show(0).events.empty();
            if (restarts) {
                stream.restart();
            }
            waited = !show(restarts ? 1 : 1000).events.empty() || !searching;
        }
        ASSERT_FALSE(waited);
        // The visit that was being found ends as soon as the search does, and its pose is never shown.
        const FrameReport next = stream.process({.image = viewOf(cv::Mat(grey * 0))});
        EXPECT_THAT(next.events, testing::Contains(testing::Field(&Event::type, Event::Type::Leave)));
        EXPECT_THAT(next.cats, IsEmpty());
    }
}

TEST(Stream, ALiveFrameWithoutATimestampTakesItsArrivalTime) {
    Stream stream(toyModel());
    const cv::Mat picture = toyFrame(kSize, {kLeft});
    stream.process({.image = viewOf(picture), .live = true});
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
    stream.process({.image = viewOf(picture), .live = true});
    stream.process({.image = viewOf(picture)});
    EXPECT_GE(stream.finish().events.back().duration, 0.25);
}

TEST(Stream, StreamsShareALoadedModel) {
    EXPECT_EQ(&Model::load(kToyModelFile).hierarchy(), &toyModel().hierarchy());
    EXPECT_NE(&Model::load(FCTF_MODEL).hierarchy(), &toyModel().hierarchy());
}

TEST(Tiles, OverlappingChangesGiveEachCellOnce) {
    const Box all{0, 0, 640, 480};
    const std::vector<HeadArea> changes{
        {{100, 100, 150, 150}, all}, {{140, 120, 220, 160}, all}, {{500, 400, 510, 410}, all}};
    std::set<std::tuple<double, double, double>> seen;
    for (const Tile& tile : tilesAt({}, 640, 480, {16, 100}, changes)) {
        for (int cell = 0; cell < tile.columns * tile.rows; ++cell) {
            const Circle head = tile.headAt(cell % tile.columns, cell / tile.columns);
            ASSERT_TRUE(seen.emplace(head.centre.x, head.centre.y, head.radius).second);
        }
    }
    EXPECT_GT(seen.size(), 2000U);
    EXPECT_LT(seen.size(), 40000U);
}

} // namespace
} // namespace fctf::test
