#include <thread>

#include <fctf/fctf.h>
#include <fctf/json.h>
#include <fctf/opencv.h>
#include <fctf/stream.h>

#include "support/checks.h"
#include "support/toy_cats.h"

namespace fctf::test {
namespace {

using testing::HasSubstr;

constexpr Circle kHead{{150, 80}, 30};

template <typename T> std::shared_ptr<T> owned(T* handle, void (*free)(T*)) {
    return {handle, free};
}

fctf_image imageOf(const cv::Mat& pixels, fctf_format format) {
    return {pixels.data, pixels.cols, pixels.rows, static_cast<std::ptrdiff_t>(pixels.step), format, false};
}

class CApi : public testing::Test {
protected:
    std::shared_ptr<fctf_model> model_ = owned(fctf_model_load(kToyModelFile.c_str()), fctf_model_free);
    cv::Mat bgr_ = toyFrame({320, 240}, {kHead});
    fctf_frame frame_{imageOf(bgr_, FCTF_FORMAT_BGR), false, 0, 0, FCTF_UPRIGHT, 0, false, false, {}};
};

TEST_F(CApi, EveryFormatGivesTheCatsOfTheCppApi) {
    const auto detector = owned(fctf_detector_new(model_.get(), nullptr), fctf_detector_free);
    model_.reset();
    std::vector<cv::Mat> planes;
    cv::split(bgr_, planes);
    const cv::Mat &b = planes[0], &g = planes[1], &r = planes[2];
    const cv::Mat junk(bgr_.size(), CV_8U, cv::Scalar(7));
    cv::Mat tenBits;
    g.convertTo(tenBits, CV_16U, 4);
    for (const auto& [format, parts] :
         std::vector<std::pair<fctf_format, std::vector<cv::Mat>>>{{FCTF_FORMAT_GREY8, {g}},
                                                                   {FCTF_FORMAT_GREY16, {junk, g}},
                                                                   {FCTF_FORMAT_GREY10, {tenBits}},
                                                                   {FCTF_FORMAT_YUY2, {g, junk}},
                                                                   {FCTF_FORMAT_UYVY, {junk, g}},
                                                                   {FCTF_FORMAT_RGB, {r, g, b}},
                                                                   {FCTF_FORMAT_BGR, {b, g, r}},
                                                                   {FCTF_FORMAT_RGBA, {r, g, b, junk}},
                                                                   {FCTF_FORMAT_BGRA, {b, g, r, junk}},
                                                                   {FCTF_FORMAT_ARGB, {junk, r, g, b}},
                                                                   {FCTF_FORMAT_ABGR, {junk, b, g, r}}}) {
        cv::Mat pixels;
        cv::merge(parts, pixels);
        const fctf_image image = imageOf(pixels, format);
        const auto report = owned(fctf_detect(detector.get(), &image), fctf_report_free);
        ASSERT_EQ(fctf_report_cat_count(report.get()), 1U) << format;
        const fctf_cat cat = *fctf_report_cat(report.get(), 0);
        Detector reference(toyModel());
        EXPECT_THAT(detect(reference, parts.size() > 2 ? bgr_ : g),
                    testing::ElementsAre(Cat{{{cat.head_x, cat.head_y}, cat.head_radius},
                                             {cat.belly_x, cat.belly_y},
                                             cat.score,
                                             cat.id,
                                             cat.tilt,
                                             {cat.body_left, cat.body_top, cat.body_right, cat.body_bottom},
                                             cat.head_seen,
                                             cat.entered}))
            << format;
        EXPECT_EQ(fctf_report_cat(report.get(), 1), nullptr);
    }
}

TEST_F(CApi, AStreamGivesTheReportsOfTheCppApi) {
    fctf_stream_options options = fctf_default_stream_options();
    options.source = "flap";
    options.interval = 2;
    const auto stream = owned(fctf_stream_new(model_.get(), &options), fctf_stream_free);
    Stream reference(toyModel(), {.interval = 2, .source = "flap"});
    frame_.has_pts = true;
    for (int i = 0; i < 6; ++i) {
        frame_.pts = i;
        const auto report = owned(fctf_stream_process(stream.get(), &frame_), fctf_report_free);
        const FrameReport expected = reference.process({.image = viewOf(bgr_), .pts = i});
        EXPECT_EQ(fctf_report_json(report.get()), toJson(expected));
        EXPECT_EQ(fctf_report_is_fresh(report.get()), expected.fresh);
        EXPECT_EQ(fctf_report_event_count(report.get()), expected.events.size());
    }
    ASSERT_TRUE(fctf_stream_restart(stream.get()));
    const auto last = owned(fctf_stream_finish(stream.get()), fctf_report_free);
    ASSERT_EQ(fctf_report_event_count(last.get()), 1U);
    const fctf_event leave = *fctf_report_event(last.get(), 0);
    EXPECT_EQ(reference.finish().events.at(0), (Event{Event::Type::Leave, leave.id, leave.duration, leave.best_pts}));
    EXPECT_EQ(leave.type, FCTF_EVENT_LEAVE);
}

TEST_F(CApi, GivesZonesAndTheirEvents) {
    fctf_stream_options options = fctf_default_stream_options();
    options.zones = "door=0,0";
    EXPECT_EQ(fctf_stream_new(model_.get(), &options), nullptr);
    EXPECT_THAT(fctf_last_error(), HasSubstr("door"));
    options.zones = "shelf=0,0,1,0,1,0.1;room=0,0,1,0,1,1,0,1";
    const auto stream = owned(fctf_stream_new(model_.get(), &options), fctf_stream_free);
    const auto first = owned(fctf_stream_process(stream.get(), &frame_), fctf_report_free);
    EXPECT_STREQ(fctf_report_cat(first.get(), 0)->name, "");
    EXPECT_STREQ(fctf_report_cat_zone(first.get(), 0, 0), "room");
    EXPECT_EQ(fctf_report_cat_zone(first.get(), 0, 1), nullptr);
    EXPECT_EQ(fctf_report_cat_zone(first.get(), 1, 0), nullptr);
    const auto last = owned(fctf_stream_finish(stream.get()), fctf_report_free);
    std::vector<std::pair<fctf_event_type, std::string>> events;
    for (const fctf_report* report : {first.get(), last.get()}) {
        for (std::size_t i = 0; i < fctf_report_event_count(report); ++i) {
            events.emplace_back(fctf_report_event(report, i)->type, fctf_report_event(report, i)->zone);
        }
    }
    EXPECT_EQ(events, decltype(events)({{FCTF_EVENT_ENTER, ""},
                                        {FCTF_EVENT_ZONE_ENTER, "room"},
                                        {FCTF_EVENT_ZONE_LEAVE, "room"},
                                        {FCTF_EVENT_LEAVE, ""}}));
}

// All of this scene is darker than a limited range's black.
TEST_F(CApi, TheRangeReachesEverySearch) {
    cv::Mat dark;
    cv::extractChannel(bgr_ / 16, dark, 1);
    frame_.image = imageOf(dark, FCTF_FORMAT_GREY8);
    const auto catsIn = [](fctf_report* report) {
        return fctf_report_cat_count(owned(report, fctf_report_free).get());
    };
    for (const bool limited : {false, true}) {
        frame_.image.limited_range = limited;
        const auto detector = owned(fctf_detector_new(model_.get(), nullptr), fctf_detector_free);
        EXPECT_EQ(catsIn(fctf_detect(detector.get(), &frame_.image)), limited ? 0U : 1U);
        for (const bool live : {false, true}) {
            const auto stream = owned(fctf_stream_new(model_.get(), nullptr), fctf_stream_free);
            frame_.live = live;
            catsIn(fctf_stream_process(stream.get(), &frame_));
            // This waits for the live analysis, and carries its cats over if nothing has moved.
            frame_.live = false;
            EXPECT_EQ(catsIn(fctf_stream_process(stream.get(), &frame_)), limited ? 0U : 1U) << live;
        }
    }
}

TEST_F(CApi, RegionsAndMasksLeaveCatsOut) {
    const auto stream = owned(fctf_stream_new(nullptr, nullptr), fctf_stream_free);
    const auto catsWith = [&](double regionX, std::uint8_t top, std::uint8_t bottom, bool limited = false) {
        const cv::Mat pixels = (cv::Mat_<std::uint8_t>(2, 1) << top, bottom);
        fctf_image mask = imageOf(pixels, FCTF_FORMAT_GREY8);
        mask.limited_range = limited;
        const fctf_stream_options options{
            fctf_default_options(), false, false, 1, regionX, 0, 100, 240, &mask, nullptr, 0, nullptr, {}};
        EXPECT_TRUE(fctf_stream_configure(stream.get(), model_.get(), &options)) << fctf_last_error();
        return fctf_report_cat_count(owned(fctf_stream_process(stream.get(), &frame_), fctf_report_free).get());
    };
    EXPECT_EQ(catsWith(100, 1, 0), 1U);
    EXPECT_EQ(catsWith(200, 1, 0), 0U);
    EXPECT_EQ(catsWith(100, 0, 1), 0U);
    // Black is a sixteenth of the brightest level, in either range.
    EXPECT_EQ(catsWith(100, 15, 255), 0U);
    EXPECT_EQ(catsWith(100, 17, 255), 1U);
    EXPECT_EQ(catsWith(100, 29, 235, true), 0U);
    EXPECT_EQ(catsWith(100, 31, 235, true), 1U);
}

TEST_F(CApi, LeaveAfterEndsAVisit) {
    const cv::Mat empty = toyFrame({320, 240}, {});
    const auto leaveTime = [&](double leaveAfter) {
        fctf_stream_options options = fctf_default_stream_options();
        options.leave_after = leaveAfter;
        const auto stream = owned(fctf_stream_new(model_.get(), &options), fctf_stream_free);
        frame_.has_pts = true;
        for (frame_.pts = -2; frame_.pts < 30; frame_.pts += 0.25) {
            frame_.image = imageOf(frame_.pts <= 0 ? bgr_ : empty, FCTF_FORMAT_BGR);
            const auto report = owned(fctf_stream_process(stream.get(), &frame_), fctf_report_free);
            if (frame_.pts == 0) {
                EXPECT_TRUE(fctf_report_cat(report.get(), 0)->entered);
            } else if (frame_.pts > 0 && fctf_report_event_count(report.get()) > 0) {
                break;
            }
        }
        return frame_.pts;
    };
    EXPECT_NEAR(leaveTime(1), 1, 0.5);
    EXPECT_NEAR(leaveTime(15), 15, 0.5);
}

TEST_F(CApi, FailuresAreMessagesOfTheirOwnThread) {
    const auto messageOf = [](const void* result) { return result == nullptr ? fctf_last_error() : "no failure"; };
    EXPECT_THAT(messageOf(fctf_model_load("gone.fctf")), HasSubstr("gone.fctf: No such file"));
    EXPECT_THAT(messageOf(fctf_model_load(nullptr)), HasSubstr("NULL"));
    const fctf_options options{2, 0, 0, 0, {}};
    EXPECT_THAT(messageOf(fctf_detector_new(nullptr, &options)), HasSubstr("threshold"));
    EXPECT_THAT(messageOf(fctf_detect(nullptr, &frame_.image)), HasSubstr("detector is NULL"));
    const auto stream = owned(fctf_stream_new(model_.get(), nullptr), fctf_stream_free);
    EXPECT_THAT(messageOf(fctf_stream_process(stream.get(), nullptr)), HasSubstr("frame is NULL"));
    const auto with = [&](void (*spoil)(fctf_frame&)) {
        fctf_frame frame = frame_;
        spoil(frame);
        return messageOf(fctf_stream_process(stream.get(), &frame));
    };
    EXPECT_THAT(with([](fctf_frame& frame) { frame.image.data = nullptr; }), HasSubstr("data is NULL"));
    EXPECT_THAT(with([](fctf_frame& frame) { frame.image.format = 11; }), HasSubstr("format"));
    EXPECT_THAT(with([](fctf_frame& frame) { frame.image.stride = 320; }), HasSubstr("stride"));
    EXPECT_THAT(with([](fctf_frame& frame) { frame.orientation = 8; }), HasSubstr("orientation"));
    EXPECT_THAT(with([](fctf_frame& frame) { frame.duration = -1; }), HasSubstr("duration"));
    std::jthread([] { EXPECT_STREQ(fctf_last_error(), ""); }).join();
    EXPECT_EQ(fctf_report_cat_count(owned(fctf_stream_process(stream.get(), &frame_), fctf_report_free).get()), 1U);
}

} // namespace
} // namespace fctf::test
