#include <opencv2/imgproc.hpp>

#include "support/checks.h"
#include "support/harness.h"
#include "support/toy_cats.h"

namespace fctf::test {
namespace {

using testing::IsEmpty;

const cv::Size kSize(640, 360);

Frame frameWith(const std::vector<Circle>& heads, const std::string& format = "BGR") {
    return Frame::of(toyFrame(kSize, heads), format);
}

cv::Size sizeOf(const Frame& frame) {
    return {frame.info.width, frame.info.height};
}

Frame after(double seconds, Harness& harness, const Frame& frame) {
    for (int i = 1; i < std::lround(seconds * 10); ++i) {
        harness.process(frame);
    }
    return harness.process(frame);
}

TEST(Crop, TheSizeFollowsTheAspectRatioAndWhatDownstreamFixes) {
    for (const auto& [chain, size] : {std::pair{"", kSize},
                                      {"aspect-ratio=1/1", {360, 360}},
                                      {"aspect-ratio=9/16", {202, 360}},
                                      {"aspect-ratio=4/1", {640, 160}},
                                      {"aspect-ratio=2/1 ! capsfilter caps=video/x-raw,height=100", {200, 100}},
                                      {"aspect-ratio=2/1 ! capsfilter caps=video/x-raw,width=100", {100, 50}},
                                      {"! capsfilter caps=video/x-raw,width=33,height=77", {33, 77}}}) {
        EXPECT_EQ(sizeOf(Harness(std::string("toydetect ! fctfcrop ") + chain).process(frameWith({}, "I420"))), size)
            << chain;
    }
}

TEST(Crop, WithoutCatsEveryFormatGoesThroughUnchanged) {
    cv::Mat picture(38, 62, CV_8UC3);
    cv::randu(picture, 0, 256);
    for (const std::string& format : formatsOf("fctfcrop")) {
        const Frame input = Frame::of(picture, format);
        Harness harness("fctfcrop");
        EXPECT_EQ(cv::norm(harness.process(input).bgr(), input.bgr(), cv::NORM_INF), 0) << format;
        EXPECT_THAT(textOf(harness.message(GST_MESSAGE_WARNING)), testing::HasSubstr("fctfdetect"));
    }
}

TEST(Crop, TheWholeFrameHasBlackBordersInAnotherShape) {
    const cv::Mat picture(kSize, CV_8UC3, cv::Scalar(200, 150, 100));
    for (const char* format : {"BGRA", "NV12", "YUY2", "P010_10LE"}) {
        const Frame input = Frame::of(picture, format);
        const cv::Mat whole = Harness("fctfcrop aspect-ratio=1/1").process(input).bgr();
        EXPECT_LT(cv::norm(whole.rowRange(0, 76), cv::NORM_INF), 4) << format;
        EXPECT_LT(cv::norm(whole.rowRange(284, 360), cv::NORM_INF), 4) << format;
        EXPECT_LT(cv::norm(whole.rowRange(82, 278), picture({0, 0, 360, 196}), cv::NORM_INF), 6) << format;
        const cv::Mat filled = Harness("fctfcrop aspect-ratio=1/1 add-borders=false").process(input).bgr();
        EXPECT_LT(cv::norm(filled, picture({0, 0, 360, 360}), cv::NORM_INF), 6) << format;
    }
}

TEST(Crop, ThePosesAreThoseOfTheNewPixels) {
    for (const char* aspect : {"0/1", "1/1", "9/16"}) {
        Harness harness(std::string("toydetect ! fctfcrop aspect-ratio=") + aspect);
        const Frame output = after(3, harness, frameWith({{{480, 120}, 20}}, "I420"));
        const Cat cat = output.cats().at(0);
        EXPECT_GT(cat.head.radius, 30);
        EXPECT_EQ(output.json()["width"], output.info.width);
        EXPECT_THAT(Harness("toydetect").process(Frame::of(output.bgr())).cats(),
                    testing::ElementsAre(hasHead(cat.head, 0.2)))
            << aspect;
        ASSERT_EQ(gst_buffer_get_n_meta(output.buffer.get(), GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), 1U);
        EXPECT_NEAR(gst_buffer_get_video_region_of_interest_meta_id(output.buffer.get(), 0)->x, cat.body.left, 1.01);
    }
}

TEST(Crop, ClosesInGentlyWaitsAndOpensOutAgain) {
    Harness harness("toydetect ! fctfcrop");
    cv::Mat_<cv::Vec3b> ground = toyFrame(kSize, {});
    ground.colRange(0, 8) = cv::Vec3b::all(255);
    const Frame empty = Frame::of(ground, "BGR");
    const Frame cat = Frame::of(toyFrame(ground, {{{480, 120}, 20}}), "BGR");
    const auto showsLeftEdge = [](const Frame& frame) { return frame.bgr().at<cv::Vec3b>(180, 4)[0] == 255; };
    EXPECT_TRUE(showsLeftEdge(after(1, harness, empty)));
    std::vector<double> radii;
    for (int i = 0; i < 40; ++i) {
        radii.push_back(harness.process(cat).cats().at(0).head.radius);
        EXPECT_TRUE(i == 0 || (radii[i] >= radii[i - 1] - 0.01 && radii[i] < 1.15 * radii[i - 1])) << i;
    }
    EXPECT_GT(radii.back(), 1.8 * radii.front());
    EXPECT_FALSE(showsLeftEdge(after(1.8, harness, empty)));
    EXPECT_LE(cv::norm(after(6, harness, empty).bgr(), ground, cv::NORM_INF), 1);
}

TEST(Crop, StaysStillForAFidgetAndKeepsUpWithAWalk) {
    Harness plain("toydetect");
    Harness harness("toydetect ! fctfcrop aspect-ratio=1/1");
    const auto show = [&](double x) {
        const Frame frame = frameWith({{{x, 120}, 20}});
        return std::pair{plain.process(frame).cats().at(0), harness.process(frame).cats().at(0)};
    };
    const auto cornerAt = [&](double x) {
        const auto [before, now] = show(x);
        return before.head.centre.x - now.head.centre.x * before.head.radius / now.head.radius;
    };
    for (int i = 0; i < 40; ++i) {
        show(120);
    }
    const double corner = cornerAt(120);
    for (int i = 0; i < 20; ++i) {
        EXPECT_NEAR(cornerAt(120 + 4 * std::sin(i)), corner, 0.1);
    }
    for (int x = 120; x < 560; x += 6) {
        const Box body = show(x).second.body;
        EXPECT_TRUE(body.left > 0 && body.right < 360) << x;
    }
}

TEST(Crop, HoldsAllTheCatsAndStartsAfreshAfterASeek) {
    Harness harness("toydetect ! fctfcrop aspect-ratio=9/16");
    EXPECT_EQ(after(4, harness, frameWith({{{100, 120}, 20}, {{540, 120}, 20}})).cats().size(), 2U);
    harness.seek(0);
    const Frame empty = frameWith({});
    EXPECT_EQ(cv::norm(harness.process(empty).bgr(), Harness("fctfcrop aspect-ratio=9/16").process(empty).bgr()), 0);
    EXPECT_THAT(textOf(harness.message(GST_MESSAGE_WARNING)), IsEmpty());
}

TEST(Crop, TakesTinyAndChangingSizes) {
    for (const char* chain : {"toydetect ! fctfcrop", "toydetect ! fctfcrop aspect-ratio=1/16"}) {
        Harness harness(chain);
        for (const cv::Size size : {cv::Size(1, 1), {3, 200}, {321, 1}, {64, 48}}) {
            const cv::Mat output = harness.process(Frame::of(cv::Mat(size, CV_8UC3, cv::Scalar::all(90)))).bgr();
            EXPECT_LT(cv::norm(output, cv::NORM_INF), 94) << size;
        }
    }
}

} // namespace
} // namespace fctf::test
