#include <opencv2/imgproc.hpp>

#include "support/checks.h"
#include "support/harness.h"
#include "support/pictures.h"
#include "support/toy_cats.h"

namespace fctf::test {
namespace {

cv::Vec3d colourAt(const cv::Mat& bgr, double x, double y) {
    return bgr.at<cv::Vec3b>(cvFloor(y), cvFloor(x));
}

TEST(Overlay, DrawsTheColourAskedInEveryFormat) {
    const cv::Mat picture = toyFrame({321, 241}, {{{160, 70}, 40}});
    const cv::Mat paint(picture.size(), CV_8UC3, cv::Scalar(200, 40, 240));
    for (const std::string& format : formatsOf("fctfoverlay")) {
        SCOPED_TRACE(format);
        const Frame input = Frame::of(picture, format);
        const cv::Mat before = input.bgr();
        const Frame output =
            Harness("toydetect ! fctfoverlay color=0xfff028c8 line-width=14 draw-labels=false").process(input);
        const Cat cat = output.cats().at(0);
        const cv::Mat after = output.bgr();
        const cv::Vec3d wanted = colourAt(Frame::of(paint, format).bgr(), 50, 50);
        EXPECT_LT(cv::norm(colourAt(after, cat.head.centre.x + cat.head.radius, cat.head.centre.y) - wanted), 12);
        EXPECT_LT(cv::norm(colourAt(after, cat.belly.x, cat.belly.y) - wanted), 12);
        EXPECT_EQ(cv::norm(after.colRange(0, 40), before.colRange(0, 40)), 0);
        EXPECT_EQ(cv::norm(input.bgr(), before), 0) << "drew on pixels that another branch shares";
    }
}

TEST(Overlay, LeavesFramesWithoutCatsUnmapped) {
    const Frame input = Frame::of(toyFrame({320, 240}, {}));
    for (const char* chain : {"toydetect ! fctfoverlay", "fctfoverlay"}) {
        const Frame output = Harness(chain).process(input);
        EXPECT_EQ(gst_buffer_peek_memory(output.buffer.get(), 0), gst_buffer_peek_memory(input.buffer.get(), 0));
    }
}

TEST(Overlay, CopiesSharedPixelsIntoMemoryThatItUsesAgainOnceItIsFree) {
    const Frame input = Frame::of(toyFrame({320, 240}, {{{160, 70}, 30}}));
    Harness harness("toydetect ! fctfoverlay");
    const auto memoryOf = [](const Frame& frame) {
        return GST_MINI_OBJECT(gst_buffer_peek_memory(frame.buffer.get(), 0));
    };
    const GQuark mark = g_quark_from_static_string("seen");
    const Frame held = harness.process(input);
    gst_mini_object_set_qdata(memoryOf(harness.process(input)), mark, &harness, nullptr);
    const Frame third = harness.process(input);
    EXPECT_EQ(gst_mini_object_get_qdata(memoryOf(third), mark), &harness);
    EXPECT_NE(memoryOf(third), memoryOf(held));
    EXPECT_EQ(cv::norm(third.bgr(), held.bgr(), cv::NORM_INF), 0);
}

TEST(Overlay, ACopyKeepsTheLayoutOfItsRows) {
    const cv::Mat picture = toyFrame({320, 240}, {{{160, 70}, 30}});
    cv::Mat wider;
    cv::copyMakeBorder(picture, wider, 0, 0, 0, 64, cv::BORDER_CONSTANT);
    const Frame packed = Frame::of(picture, "BGRx");
    Frame padded = Frame::of(wider, "BGRx");
    gst_buffer_add_video_meta_full(padded.buffer.get(), GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_BGRx, 320, 240, 1,
                                   padded.info.offset, padded.info.stride);
    padded.info = packed.info;
    const auto drawn = [](const Frame& frame) { return Harness("toydetect ! fctfoverlay").process(frame).bgr(); };
    EXPECT_EQ(cv::norm(drawn(padded), drawn(packed), cv::NORM_INF), 0);
}

cv::Mat changesBy(const std::string& overlay, const cv::Mat& picture) {
    cv::Mat changes;
    cv::absdiff(Harness("toydetect ! " + overlay).process(Frame::of(picture, "BGR")).bgr(), picture, changes);
    cv::cvtColor(changes, changes, cv::COLOR_BGR2GRAY);
    return changes;
}

TEST(Overlay, GivesEachCatAColourAndALabel) {
    const cv::Mat picture = toyFrame({480, 240}, {{{100, 90}, 30}, {{340, 90}, 30}});
    const Frame output = Harness("toydetect ! fctfoverlay").process(Frame::of(picture, "BGR"));
    const std::vector<Cat> cats = output.cats();
    ASSERT_EQ(cats.size(), 2U);
    EXPECT_GT(cv::norm(colourAt(output.bgr(), cats[0].belly.x, cats[0].belly.y) -
                       colourAt(output.bgr(), cats[1].belly.x, cats[1].belly.y)),
              200);
    EXPECT_GT(cv::countNonZero(changesBy("fctfoverlay", picture).rowRange(0, 55)), 1000);
    EXPECT_EQ(cv::countNonZero(changesBy("fctfoverlay draw-labels=false", picture).rowRange(0, 55)), 0);
}

TEST(Overlay, DrawsBoxesOnlyIfAsked) {
    const cv::Mat picture = toyFrame({320, 240}, {{{160, 70}, 30}});
    const Box body = Harness("toydetect").process(Frame::of(picture, "BGR")).cats().at(0).body;
    const cv::Rect corner(cvRound(body.right) - 4, cvRound(body.bottom) - 4, 5, 5);
    EXPECT_EQ(cv::countNonZero(changesBy("fctfoverlay", picture)(corner)), 0);
    EXPECT_GT(cv::countNonZero(changesBy("fctfoverlay draw-boxes=true", picture)(corner)), 3);
}

TEST(Overlay, TheLabelIsAboveTheHeadOnceThePictureIsUpright) {
    cv::Mat upsideDown;
    cv::rotate(toyFrame({320, 240}, {{{160, 70}, 30}}), upsideDown, cv::ROTATE_180);
    const cv::Mat drawn =
        Harness("toydetect orientation=180 ! fctfoverlay").process(Frame::of(upsideDown, "BGR")).bgr();
    EXPECT_GT(cv::norm(drawn.rowRange(206, 240), upsideDown.rowRange(206, 240), cv::NORM_L1), 50000);
}

TEST(Overlay, SizesFollowTheFrame) {
    const auto inkShare = [](int scale) {
        const cv::Mat picture = toyFrame(cv::Size(640, 480) * scale, {{{300.0 * scale, 150.0 * scale}, 60.0 * scale}});
        return cv::mean(changesBy("fctfoverlay", picture))[0];
    };
    EXPECT_NEAR(inkShare(3) / inkShare(1), 1, 0.15);
}

TEST(Overlay, AttachesACompositionWhereDownstreamTakesIt) {
    const Frame input = Frame::of(toyFrame({320, 240}, {{{160, 70}, 30}}), "BGRx");
    Harness harness("toydetect ! fctfoverlay");
    gst_harness_add_propose_allocation_meta(harness.get(), GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, nullptr);
    Frame output = harness.process(input);
    EXPECT_EQ(gst_buffer_peek_memory(output.buffer.get(), 0), gst_buffer_peek_memory(input.buffer.get(), 0));
    const Owned<GstCaps> caps(gst_pad_get_current_caps(harness.get()->sinkpad));
    EXPECT_TRUE(gst_caps_features_contains(gst_caps_get_features(caps.get(), 0),
                                           GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION));

    const auto compositionOf = [](const Frame& frame) {
        return gst_buffer_get_video_overlay_composition_meta(frame.buffer.get())->overlay;
    };
    ASSERT_EQ(gst_video_overlay_composition_n_rectangles(compositionOf(output)), 1U);
    Frame blended = input.converted(input.info);
    GstVideoFrame pixels;
    ASSERT_TRUE(gst_video_frame_map(&pixels, &blended.info, blended.buffer.get(), GST_MAP_READWRITE));
    gst_video_overlay_composition_blend(compositionOf(output), &pixels);
    gst_video_frame_unmap(&pixels);
    EXPECT_LE(cv::norm(blended.bgr(), Harness("toydetect ! fctfoverlay").process(input).bgr(), cv::NORM_INF), 4);

    // A composition from upstream is kept.
    output.info = input.info;
    EXPECT_EQ(gst_video_overlay_composition_n_rectangles(compositionOf(harness.process(output))), 2U);
}

TEST(Overlay, DrawsItselfBeforeAScaler) {
    Harness harness("toydetect ! fctfoverlay ! videoscale ! capsfilter caps=video/x-raw,width=160,height=120");
    gst_harness_add_propose_allocation_meta(harness.get(), GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, nullptr);
    const Frame output = harness.process(Frame::of(toyFrame({320, 240}, {{{160, 70}, 30}}), "BGRx"));
    EXPECT_EQ(gst_buffer_get_video_overlay_composition_meta(output.buffer.get()), nullptr);
    const Point belly = output.cats().at(0).belly;
    EXPECT_LT(colourAt(output.bgr(), belly.x, belly.y)[2], 60);
}

} // namespace
} // namespace fctf::test
