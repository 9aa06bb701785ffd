#include <fctf/draw.h>
#include <fctf/json.h>
#include <fctf/opencv.h>

#include "support/checks.h"

namespace fctf::test {
namespace {

constexpr Cat kCat{{{50.004, 40}, 20}, {50, 85.5}, 0.975, 0, {}, {10, 15.5, 90, 95}};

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

TEST(Json, NamesStayText) {
    EXPECT_THAT(toJson(PictureReport{"a\"\\\n\xFF.jpg", 1, 1, {}}),
                testing::StartsWith("{\"image\":\"a\\\"\\\\\\n\xEF\xBF\xBD.jpg\","));
}

cv::Mat_<std::uint8_t> drawn(const Cat& cat, double headAspect = 1) {
    cv::Mat whole = cv::Mat::zeros(120, 120, CV_8U);
    cv::Mat canvas = whole({10, 10, 100, 100});
    draw(std::array{cat}, canvasOf(canvas),
         {.colour = Colour{255, 255, 255}, .lineWidth = 2, .labels = false, .headAspect = headAspect});
    EXPECT_EQ(cv::countNonZero(whole), cv::countNonZero(canvas)) << "drew outside the canvas";
    return canvas;
}

TEST(Drawing, IsAnAntiAliasedRingAndADot) {
    const cv::Mat_<std::uint8_t> canvas = drawn(kCat);
    EXPECT_EQ(canvas(40, 50), 0);
    EXPECT_GE(canvas(40, 70), 250);
    EXPECT_EQ(canvas(85, 52), 255);
    EXPECT_GT(canvas(70, 50), 100);
    const cv::Mat upperHalf = canvas.rowRange(0, 40);
    EXPECT_NEAR(cv::sum(upperHalf)[0] / 255, CV_PI * 20 * 2, 2);
    EXPECT_GT(cv::countNonZero((upperHalf > 30) & (upperHalf < 225)), 50);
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
    const cv::Mat_<std::uint8_t> canvas = drawn(kCat, 0.5);
    EXPECT_GE(canvas(40, 60), 250);
    EXPECT_EQ(canvas(40, 70), 0);
    EXPECT_GE(canvas(20, 50), 245);
}

TEST(Drawing, StopsAtTheEdges) {
    EXPECT_GT(cv::countNonZero(drawn({{{3, 97}, 30}, {200, -50}})), 0);
    EXPECT_EQ(cv::countNonZero(drawn({{{1e12, -1e12}, 30}, {1e12, -1e12}})), 0);
}

} // namespace
} // namespace fctf::test
