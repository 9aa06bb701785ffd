// What other elements do to the pose meta, and the metas that other programs read.

#ifdef FCTF_HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#include <fctf/gstmeta.h>

#include "support/checks.h"
#include "support/harness.h"
#include "support/toy_cats.h"

namespace fctf::test {
namespace {

using testing::ElementsAre;

constexpr Circle kHead{{190, 80}, 30};

Frame oneCat() {
    return Frame::of(toyFrame({320, 240}, {kHead}));
}

auto hasBody(const Box& body) {
    const auto side = [&](double Box::*member) {
        return testing::Field(member, testing::DoubleNear(body.*member, 0.02));
    };
    return testing::Field(&Cat::body,
                          testing::AllOf(side(&Box::left), side(&Box::top), side(&Box::right), side(&Box::bottom)));
}

// A cat that is seen from behind.
Frame madeUpCat() {
    Frame frame = Harness("toydetect").process(oneCat());
    GstStructure* report =
        gst_custom_meta_get_structure(gst_buffer_get_custom_meta(frame.buffer.get(), "FctfPoseMeta"));
    GValue cats = G_VALUE_INIT;
    GValue cat = G_VALUE_INIT;
    g_value_take_boxed(
        g_value_init(&cat, GST_TYPE_STRUCTURE),
        gst_structure_new_from_string("cat, id=1, entered=true, score=0.9, head-seen=false, head-x=40.0, head-y=60.0, "
                                      "head-radius=20.0, belly-x=100.0, belly-y=90.0, body-left=20.0, body-top=40.0, "
                                      "body-right=200.0, body-bottom=140.0"));
    gst_value_array_append_and_take_value(g_value_init(&cats, GST_TYPE_ARRAY), &cat);
    gst_structure_take_value(report, "cats", &cats);
    return frame;
}

TEST(PoseMeta, TheWholePoseIsScaledAndReachesC) {
    const Frame output = Harness("videoscale ! capsfilter caps=video/x-raw,width=160,height=120").process(madeUpCat());
    EXPECT_THAT(output.cats(), ElementsAre(Cat{{{20, 30}, 10}, {50, 45}, 0.9, 1, {}, {10, 20, 100, 70}, false, true}));
    fctf_cat cat{};
    ASSERT_TRUE(fctf_gst_cat(fctf_gst_buffer_report(output.buffer.get()), 0, &cat));
    EXPECT_EQ((Box{cat.body_left, cat.body_top, cat.body_right, cat.body_bottom}), (Box{10, 20, 100, 70}));
    EXPECT_EQ(std::pair(cat.head_seen, cat.entered), std::pair(false, true));
}

TEST(PoseMeta, FollowsAScalersBordersOrItsStretch) {
    const Cat plain = Harness("toydetect").process(oneCat()).cats().at(0);
    for (const auto& [scaler, size, place] :
         {std::tuple{"videoscale", cv::Size(320, 480), cv::Rect2d(0, 120, 320, 240)},
          {"videoscale", {640, 120}, {240, 0, 160, 120}},
          {"videoscale add-borders=false", {320, 480}, {0, 0, 320, 480}}}) {
        const std::string chain =
            cv::format("toydetect ! %s ! capsfilter caps=video/x-raw,width=%d,height=%d,pixel-aspect-ratio=1/1", scaler,
                       size.width, size.height);
        SCOPED_TRACE(chain);
        const Frame output = Harness(chain).process(oneCat());
        const auto x = [to = place](double column) { return to.x + column * to.width / 320; };
        const auto y = [to = place](double row) { return to.y + row * to.height / 240; };
        const Box body{x(plain.body.left), y(plain.body.top), x(plain.body.right), y(plain.body.bottom)};
        const Circle head{{x(plain.head.centre.x), y(plain.head.centre.y)}, y(plain.head.radius) - y(0)};
        EXPECT_THAT(output.cats(), ElementsAre(testing::AllOf(hasHead(head, 0.01), hasBody(body))));
        const auto* region = reinterpret_cast<GstVideoRegionOfInterestMeta*>(
            gst_buffer_get_meta(output.buffer.get(), GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));
        EXPECT_NEAR(region->x, body.left, 3);
        EXPECT_NEAR(region->y + region->h, body.bottom, 3);
    }
}

TEST(PoseMeta, SurvivesElementsThatMoveNoPixel) {
    const nlohmann::json expected = Harness("toydetect source=flap").process(oneCat()).json();
    for (const std::string element : {"queue", "videoconvert", "videobalance brightness=0.1", "jpegenc ! jpegdec"}) {
        EXPECT_EQ(Harness("toydetect source=flap ! " + element).process(oneCat()).json(), expected) << element;
    }
}

TEST(PoseMeta, GoesWithEachFrameThatVideorateRepeats) {
    Harness harness("toydetect ! videorate ! capsfilter caps=video/x-raw,framerate=30/1");
    Frame frame = oneCat();
    frame.info.fps_n = 10;
    for (int i = 0; i < 3; ++i) {
        harness.push(frame);
    }
    for (int i = 0; i < 4; ++i) {
        EXPECT_THAT(harness.pull().cats(), ElementsAre(hasHead(kHead)));
    }
}

// GStreamer 1.28 tells a meta how the pixels moved; before it, the meta must not stay behind.
TEST(PoseMeta, IsMovedWithThePixelsOrDropped) {
    for (const auto& [element, centre] : {std::pair<std::string, Point>{"videoflip video-direction=horiz", {130, 80}},
                                          {"videoflip video-direction=90r", {160, 190}},
                                          {"videocrop left=50 top=10", {140, 70}},
                                          {"videobox left=-40", {230, 80}}}) {
        const Frame output = Harness("toydetect ! " + element).process(oneCat());
        if (GST_CHECK_VERSION(1, 28, 0)) {
            EXPECT_THAT(output.cats(), ElementsAre(hasHead({centre, kHead.radius}, 0.1))) << element;
            EXPECT_NEAR(output.cats().at(0).tilt.value_or(NAN), element.ends_with("90r") ? 90 : 0, 8) << element;
        } else {
            EXPECT_TRUE(output.json().is_null()) << element;
        }
    }
}

#if !GST_CHECK_VERSION(1, 28, 0)
TEST(PoseMeta, IsDroppedByElementsThatMakeNewPictures) {
    for (const std::string element : {"deinterlace mode=interlaced", "compositor"}) {
        Harness harness("toydetect ! " + element);
        Frame frame = oneCat();
        frame.info.fps_n = 10;
        for (int i = 0; i < 4; ++i) {
            harness.push(frame);
        }
        EXPECT_TRUE(harness.pull().json().is_null()) << element;
    }
}
#else
TEST(PoseMeta, TheBodyIsTurnedAndTrimmedWithThePixels) {
    EXPECT_THAT(Harness("videoflip video-direction=90r").process(madeUpCat()).cats(),
                ElementsAre(hasBody({100, 20, 200, 200})));
    EXPECT_THAT(Harness("videocrop left=60").process(madeUpCat()).cats(), ElementsAre(hasBody({0, 40, 140, 140})));
    EXPECT_THAT(Harness("videocrop left=120").process(madeUpCat()).cats(), ElementsAre());
}
#endif

#ifdef FCTF_HAVE_ANALYTICS
TEST(Analytics, EachBodyIsADetectionRelatedToItsTrack) {
    Harness harness("toydetect");
    harness.time = GST_SECOND;
    harness.process(oneCat());
    const Frame frame = harness.process(oneCat());
    GstAnalyticsRelationMeta* relations = gst_buffer_get_analytics_relation_meta(frame.buffer.get());
    ASSERT_NE(relations, nullptr);
    GstAnalyticsODMtd detection;
    ASSERT_TRUE(gst_analytics_relation_meta_get_od_mtd(relations, 0, &detection));
    EXPECT_STREQ(g_quark_to_string(gst_analytics_od_mtd_get_obj_type(&detection)), "cat");
    cv::Rect box;
    gfloat confidence = 0;
    gst_analytics_od_mtd_get_location(&detection, &box.x, &box.y, &box.width, &box.height, &confidence);
    const Box body = frame.cats().at(0).body;
    EXPECT_LT(cv::norm(cv::Point2d(box.tl()) - cv::Point2d(body.left, body.top)), 1.5);
    EXPECT_LT(cv::norm(cv::Point2d(box.br()) - cv::Point2d(body.right, body.bottom)), 1.5);
    EXPECT_NEAR(confidence, frame.cats()[0].score, 1e-6);

    GstAnalyticsTrackingMtd track;
    ASSERT_TRUE(
        gst_analytics_relation_meta_get_direct_related(relations, detection.id, GST_ANALYTICS_REL_TYPE_RELATE_TO,
                                                       gst_analytics_tracking_mtd_get_mtd_type(), nullptr, &track));
    guint64 id = 0;
    GstClockTime firstSeen = 0;
    GstClockTime lastSeen = 0;
    gboolean lost = TRUE;
    gst_analytics_tracking_mtd_get_info(&track, &id, &firstSeen, &lastSeen, &lost);
    EXPECT_EQ(std::tuple(id, firstSeen, lastSeen, lost),
              std::tuple(1U, GST_SECOND, GST_SECOND + harness.frameDuration, FALSE));
}
#endif

} // namespace
} // namespace fctf::test
