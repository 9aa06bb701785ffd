#include <fctf/stream.h>

#include "support/checks.h"
#include "support/harness.h"
#include "support/toy_cats.h"

namespace fctf::test {
namespace {

using testing::ElementsAre;

// Seeking heads this small enlarges the frame threefold, which makes an analysis take many frames' time.
constexpr const char* kSlow = "toydetect min-radius=4 motion-gate=false threads=1";
constexpr Circle kHead{{300, 200}, 40};

TEST(Live, ASlowAnalysisIsSkippedAndNoFrameIs) {
    Harness harness(kSlow);
    gst_harness_set_live(harness.get(), TRUE);
    harness.frameDuration = GST_MSECOND / 5;
    const Frame frame = Frame::of(toyFrame({1280, 720}, {kHead}));
    int frames = 0;
    int fresh = 0;
    // Each frame is pulled straight after it is pushed, so none is dropped or waits behind another.
    const auto step = [&] {
        const Frame output = harness.process(frame);
        EXPECT_EQ(output.json()["frame"], frames++);
        EXPECT_TRUE(output.json().contains("time"));
        fresh += output.json()["fresh"] == true ? 1 : 0;
        return output.cats();
    };
    while (step().empty() && frames < 1'000'000) {
    }
    EXPECT_THAT(harness.takeEvents(), ElementsAre("enter 1"));
    const std::size_t before = bytesInUse();
    for (int i = 0; i < 2000; ++i) {
        ASSERT_THAT(step(), testing::Contains(hasHead(kHead)));
        ASSERT_THAT(harness.takeEvents(), testing::IsEmpty());
    }
    EXPECT_LT(bytesInUse(), before + 1'000'000);
    EXPECT_LT(fresh, frames / 10);
    harness.send(gst_event_new_eos());
    EXPECT_THAT(harness.takeEvents(), ElementsAre("leave 1"));
}

TEST(Live, AResultForAnEarlierSizeIsNotShown) {
    Harness harness(kSlow);
    gst_harness_set_live(harness.get(), TRUE);
    harness.frameDuration = GST_MSECOND / 5;
    harness.process(Frame::of(toyFrame({1280, 720}, {kHead})));
    const Frame empty = Frame::of(toyFrame({320, 240}, {}));
    std::vector<std::string> events;
    for (int frames = 0; events.empty() && frames < 1'000'000; ++frames) {
        ASSERT_THAT(harness.process(empty).cats(), testing::IsEmpty());
        events = harness.takeEvents();
    }
    EXPECT_THAT(events, testing::Contains("enter 1"));
}

TEST(Live, AFileIsAnalysedWholeAndAlikeOnEveryRun) {
    const auto run = [] {
        Harness harness(kSlow);
        harness.frameDuration = GST_MSECOND / 5;
        nlohmann::json reports;
        for (int frame = 0; frame < 8; ++frame) {
            reports.push_back(
                harness.process(Frame::of(toyFrame({640, 480}, {{{300.0 + 5 * frame, 200}, 40}}))).json());
            EXPECT_EQ(reports.back()["fresh"], true);
        }
        return reports;
    };
    EXPECT_EQ(run(), run());
}

TEST(Live, TheLatencyQueryIncludesTheLongestWait) {
    Harness harness("toydetect ! fctflog ! fctfoverlay");
    gst_harness_set_upstream_latency(harness.get(), 7 * GST_MSECOND);
    const auto latencyIf = [&](gboolean live) {
        gst_harness_set_live(harness.get(), live);
        GstQuery* query = gst_query_new_latency();
        GstClockTime least = GST_CLOCK_TIME_NONE;
        if (gst_pad_peer_query(harness.get()->sinkpad, query) != FALSE) {
            gst_query_parse_latency(query, nullptr, &least, nullptr);
        }
        gst_query_unref(query);
        return least;
    };
    EXPECT_LE(latencyIf(FALSE), 7 * GST_MSECOND);
    EXPECT_EQ(latencyIf(TRUE), (7 + kLiveWait.count()) * GST_MSECOND);
}

} // namespace
} // namespace fctf::test
