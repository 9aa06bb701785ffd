#include <thread>

#include <opencv2/imgproc.hpp>

#include <fctf/draw.h>
#include <fctf/json.h>
#include <fctf/opencv.h>

#include "lettering.h"
#include "support/checks.h"

namespace fctf::test {
namespace {

const Cat kCat{{{50.004, 40}, 20}, {50, 85.5}, 0.975, 0, {}, {10, 15.5, 90, 95}};

TEST(Json, HasTheDocumentedShape) {
    const std::string cats = R"("cats":[{"score":0.975,"body":{"left":10.0,"top":15.5,"right":90.0,"bottom":95.0},)"
                             R"("head":{"x":50.0,"y":40.0,"radius":20.0,"seen":true},"belly":{"x":50.0,"y":85.5}}])";
    EXPECT_EQ(toJson(PictureReport{"a.jpg", 64, 48, {kCat}}),
              R"({"image":"a.jpg","width":64,"height":48,)" + cats + "}");
    EXPECT_EQ(toJson(FrameReport{.frame = 12, .pts = 0.4, .width = 64, .height = 48, .cats = {kCat}}),
              R"({"frame":12,"pts":0.4,"fresh":true,"width":64,"height":48,)" + cats + R"(,"events":[]})");
}

TEST(Json, GivesTheTiltIfItIsKnown) {
    EXPECT_THAT(toJson(PictureReport{"a", 1, 1, {{.head = {}, .belly = {}, .tilt = -4.26}}}),
                testing::EndsWith(R"("tilt":-4.3}]})"));
    EXPECT_THAT(toJson(PictureReport{"a", 1, 1, {{.head = {}, .belly = {}, .tilt = -0.01}}}),
                testing::EndsWith(R"("tilt":0.0}]})"));
}

TEST(Json, AGuessedHeadHasNoTilt) {
    const std::string line =
        toJson(PictureReport{"a", 1, 1, {{.head = {}, .belly = {}, .tilt = 3, .headSeen = false}}});
    EXPECT_THAT(line, testing::HasSubstr(R"("seen":false)"));
    EXPECT_THAT(line, testing::Not(testing::HasSubstr("tilt")));
}

TEST(Json, ATrackedCatSaysWhetherItHasEntered) {
    const std::string line = toJson(
        FrameReport{.cats = {{.head = {}, .belly = {}, .id = 1, .entered = true}, {.head = {}, .belly = {}, .id = 2}}});
    EXPECT_THAT(line, testing::HasSubstr(R"({"id":1,"score":0.0,"entered":true,"body":)"));
    EXPECT_THAT(line, testing::HasSubstr(R"({"id":2,"score":0.0,"entered":false,"body":)"));
}

TEST(Json, GivesNamesAndZonesOnlyWhereThereAreAny) {
    using enum Event::Type;
    const std::string line =
        toJson(FrameReport{.cats = {{.head = {}, .belly = {}, .id = 1, .name = "T\"om", .zones = {{"counter"}}},
                                    {.head = {}, .belly = {}, .id = 2, .zones = std::vector<std::string>()}},
                           .events = {{ZoneEnter, 1, 0, {}, "Tom", "counter"}, {ZoneLeave, 2, 1.5, {}, "", "door"}}});
    EXPECT_THAT(line, testing::HasSubstr(R"("entered":false,"name":"T\"om","zones":["counter"],"body":)"));
    EXPECT_THAT(line, testing::HasSubstr(R"("entered":false,"zones":[],"body":)"));
    EXPECT_THAT(line, testing::EndsWith(R"("events":[{"type":"zone-enter","id":1,"name":"Tom","zone":"counter"},)"
                                        R"({"type":"zone-leave","id":2,"zone":"door","duration":1.5}]})"));
}

TEST(Json, NamesStayText) {
    EXPECT_THAT(toJson(PictureReport{"a\"\\\n\xFF.jpg", 1, 1, {}}),
                testing::StartsWith("{\"image\":\"a\\\"\\\\\\n\xEF\xBF\xBD.jpg\","));
}

cv::Mat_<std::uint8_t> drawn(const Cat& cat, Style style = {.labels = false}) {
    cv::Mat whole = cv::Mat::zeros(120, 120, CV_8U);
    cv::Mat canvas = whole({10, 10, 100, 100});
    style.colour = Colour{255, 255, 255};
    draw(std::array{cat}, canvasOf(canvas), style);
    EXPECT_EQ(cv::countNonZero(whole), cv::countNonZero(canvas)) << "drew outside the canvas";
    return canvas;
}

TEST(Drawing, IsAnAntiAliasedRingAndADot) {
    const cv::Mat_<std::uint8_t> canvas = drawn(kCat);
    EXPECT_EQ(canvas(40, 50), 0);
    EXPECT_GE(canvas(40, 70), 235);
    EXPECT_EQ(canvas(85, 52), 255);
    EXPECT_GT(canvas(70, 50), 100);
    const cv::Mat upperHalf = canvas.rowRange(0, 40);
    EXPECT_NEAR(cv::sum(upperHalf)[0] / 255, CV_PI * 20 * 2, 2);
    EXPECT_GT(cv::countNonZero((upperHalf > 30) & (upperHalf < 225)), 50);
}

TEST(Drawing, ANameTakesThePlaceOfTheId) {
    const auto labelled = [](int id, const char* name) {
        Cat cat = kCat;
        cat.id = id;
        cat.name = name;
        return drawn(cat, {});
    };
    EXPECT_GT(cv::norm(labelled(1, "Tom"), labelled(1, "Ann")), 0);
    EXPECT_EQ(cv::norm(labelled(1, "Tom"), labelled(2, "Tom")), 0);
}

TEST(Drawing, TicksShowTheTilt) {
    Cat cat = kCat;
    cat.tilt = 45;
    const cv::Mat_<std::uint8_t> ticks = cv::Mat(drawn(cat) - drawn(kCat));
    EXPECT_GE(ticks(51, 61), 200);
    EXPECT_GE(ticks(28, 38), 200);
    EXPECT_EQ(cv::countNonZero(ticks({50, 0, 50, 40})), 0);
}

TEST(Drawing, ASqueezedHeadIsAnEllipse) {
    const cv::Mat_<std::uint8_t> canvas = drawn(kCat, {.labels = false, .headAspect = 0.5});
    EXPECT_GE(canvas(40, 60), 235);
    EXPECT_EQ(canvas(40, 70), 0);
    EXPECT_GE(canvas(20, 50), 235);
}

TEST(Drawing, StopsAtTheEdges) {
    EXPECT_GT(cv::countNonZero(drawn({{{3, 97}, 30}, {200, -50}})), 0);
    EXPECT_EQ(cv::countNonZero(drawn({{{1e12, -1e12}, 30}, {1e12, -1e12}})), 0);
    EXPECT_EQ(cv::countNonZero(drawn({{{NAN, 5}, INFINITY}, {5, NAN}, NAN, 0, NAN}, {.boxes = true})), 0);
    EXPECT_EQ(cv::countNonZero(drawn({{{50, 50}, 1e9}, {-50, -50}})), 0);
}

int piecesIn(const cv::Mat& picture) {
    cv::Mat labels;
    return cv::connectedComponents(picture > 100, labels) - 1;
}

TEST(Drawing, AGuessedHeadIsDashedAndHasNoTicks) {
    const Style headOnly{.labels = false, .bellies = false};
    Cat cat = kCat;
    EXPECT_EQ(piecesIn(drawn(cat, headOnly)), 1);
    cat.headSeen = false;
    const cv::Mat dashes = drawn(cat, headOnly);
    EXPECT_EQ(piecesIn(dashes), 12);
    cat.tilt = 45;
    EXPECT_EQ(cv::norm(drawn(cat, headOnly), dashes), 0);
}

TEST(Drawing, TheBoxIsDrawnOnlyIfAsked) {
    const cv::Mat box = drawn(kCat, {.labels = false, .boxes = true}) - drawn(kCat);
    EXPECT_EQ(cv::boundingRect(box), cv::Rect(9, 14, 82, 82));
    EXPECT_NEAR(cv::sum(box)[0] / 255, 4 * 80 * 2, 8);
}

TEST(Drawing, TheLabelTurnsWithThePicture) {
    const Cat cat{{{50, 50}, 20}, {50, 50}, 0.47, 3};
    const cv::Mat upright = drawn(cat, {});
    const cv::Mat letters = upright({35, 16, 30, 12});
    EXPECT_GE(piecesIn(255 - letters), 3);
    cv::Mat turned;
    cv::rotate(drawn(cat, {.orientation = Orientation::Clockwise}), turned, cv::ROTATE_90_CLOCKWISE);
    EXPECT_LT(cv::norm(turned, upright, cv::NORM_INF), 64);
    cv::flip(drawn(cat, {.orientation = Orientation::Mirror}), turned, 1);
    EXPECT_LT(cv::norm(turned, upright, cv::NORM_INF), 64);
}

// This cat spans several of the tiles in which marks are painted.
TEST(Drawing, APartIsPaintedAsInTheWhole) {
    cv::Mat whole = cv::Mat::zeros(1301, 1403, CV_8U);
    const Drawing drawing({{{700.3, 700}, 560}, {1350, 1250}, 0.5, 1, 20}, whole.cols, whole.rows);
    drawing.paint(canvasOf(whole));
    const Box extent = drawing.extent();
    const cv::Rect touched(cv::Point2d(extent.left, extent.top), cv::Point2d(extent.right, extent.bottom));
    EXPECT_EQ(cv::countNonZero(whole(touched)), cv::countNonZero(whole));
    cv::Mat part = cv::Mat::zeros(1000, 1000, CV_8U);
    drawing.paint(canvasOf(part), {401, 299});
    EXPECT_LT(cv::norm(part, whole({401, 299, 1000, 1000}), cv::NORM_INF), 16);
}

TEST(Drawing, ReachesAcrossTheWidestPicture) {
    cv::Mat canvas = cv::Mat::zeros(8, kMaxImageSide, CV_8U);
    draw(std::array{Cat{.head = {}, .belly = {}, .body = {0, 4, kMaxImageSide, 100}}}, canvasOf(canvas),
         {.labels = false, .boxes = true});
    EXPECT_EQ(cv::countNonZero(canvas.row(4)), kMaxImageSide);
}

// A picture of odd size, whose U has one sample for 2x2 pixels and whose V has one for 4x1, amid guard values.
TEST(Drawing, ChromaTakesTheMeanCoverageOfItsPixels) {
    const Cat nearCorner{{{50, 50}, 20}, {60, 60}};
    cv::Mat luma = cv::Mat::zeros(64, 64, CV_8U);
    cv::Mat u(34, 34, CV_8U, cv::Scalar(0));
    cv::Mat v(64, 18, CV_8U, cv::Scalar(0));
    Canvas canvas = canvasOf(luma);
    canvas.colourSpace = ColourSpace::Yuv;
    canvas.width = canvas.height = 61;
    canvas.components[1] = {.data = u.data, .rowStride = u.cols, .subsamplingX = 1, .subsamplingY = 1};
    canvas.components[2] = {.data = v.data, .rowStride = v.cols, .subsamplingX = 2};
    draw(std::array{nearCorner}, canvas, {.colour = Colour{255, 255, 255}, .labels = false});
    EXPECT_EQ(cv::boundingRect(luma).br(), cv::Point(61, 61));
    for (const auto& [chroma, size] : {std::pair(u, cv::Size(30, 30)), std::pair(v, cv::Size(15, 60))}) {
        cv::Mat means;
        cv::resize(luma({0, 0, 60, 60}) * (128.0 / 255), means, size, 0, 0, cv::INTER_AREA);
        EXPECT_LE(cv::norm(chroma({{}, size}), means, cv::NORM_INF), 1);
        EXPECT_EQ(cv::boundingRect(chroma).br(), cv::Point(size) + cv::Point(1, 1));
    }
}

TEST(Drawing, BlendsTranslucentInkIntoDeepSamples) {
    cv::Mat pixels(100, 100, CV_16U, cv::Scalar(0));
    const auto bellyAfter = [&](int depth, int shift, bool bigEndian, std::uint16_t ground, std::uint8_t alpha) {
        pixels = ground;
        Canvas canvas = canvasOf(pixels);
        canvas.components[0] = {pixels.data, 200, 2, depth, shift, bigEndian};
        draw(std::array{kCat}, canvas, {.colour = Colour{255, 255, 255, alpha}});
        EXPECT_EQ(pixels.at<std::uint16_t>(85, 55), ground);
        return pixels.at<std::uint16_t>(86, 51);
    };
    EXPECT_EQ(bellyAfter(16, 0, false, 65534, 255), 65535);
    EXPECT_EQ(bellyAfter(10, 6, false, 23 << 6, 51), 223 << 6);
    EXPECT_EQ(bellyAfter(10, 0, true, 23 << 8, 51), 223 << 8);
}

TEST(Drawing, ThreadsDrawAlike) {
    const auto sheet = [] {
        cv::Mat rows;
        for (int id = 1; id <= 50; ++id) {
            rows.push_back(cv::Mat(drawn({kCat.head, kCat.belly, id / 50.0, 1000 + id}, {})));
        }
        return rows;
    };
    std::array<cv::Mat, 4> sheets;
    {
        std::vector<std::jthread> threads;
        threads.reserve(sheets.size());
        for (cv::Mat& result : sheets) {
            threads.emplace_back([&] { result = sheet(); });
        }
    }
    for (const cv::Mat& result : sheets) {
        EXPECT_EQ(cv::norm(result, sheet()), 0);
    }
}

cv::Mat lettered(const std::string& text) {
    const auto lettering = letteringOf(text, 40);
    return cv::Mat(lettering->pixels, true).reshape(1, lettering->height);
}

TEST(Lettering, JoinsArabicLetters) {
    EXPECT_EQ(piecesIn(lettered("\u0633\u0645\u0633\u0645")), 1);
    EXPECT_EQ(piecesIn(lettered("\u0633 \u0645 \u0633 \u0645")), 4);
}

// The Chinese for "three" is three strokes, and is not in the Latin font.
TEST(Lettering, FindsAFontThatHasTheCharacter) {
    const cv::Mat three = lettered("\u4E09");
    EXPECT_EQ(piecesIn(three), 3);
    EXPECT_EQ(piecesIn(255 - three), 1) << "the box for a missing character";
}

TEST(Lettering, AnyBytesGiveOneShortLine) {
    const int height = lettered("a").rows;
    EXPECT_EQ(lettered("a\nb").rows, height);
    EXPECT_EQ(cv::norm(lettered("a\xFF"), lettered("a\uFFFD")), 0);
    EXPECT_EQ(lettered(std::string(5000, 'a')).rows, height);
    EXPECT_LE(lettered(std::string(5000, 'a')).cols, 1204);
    EXPECT_EQ(letteringOf("", 40)->width, 0);
}

TEST(Lettering, IsKeptForAWhile) {
    const std::weak_ptr<const Coverage> first = letteringOf("Tom", 40);
    EXPECT_FALSE(first.expired());
    EXPECT_EQ(letteringOf("Tom", 40), first.lock());
    for (int id = 0; id < 100; ++id) {
        letteringOf(std::to_string(1000 + id), 200);
    }
    EXPECT_TRUE(first.expired());
}

} // namespace
} // namespace fctf::test
