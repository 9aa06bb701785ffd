#include <fstream>

#include <fctf/gstmeta.h>

#include "support/checks.h"
#include "support/harness.h"
#include "support/pictures.h"
#include "support/toy_cats.h"

namespace fctf::test {
namespace {

using testing::ElementsAre;

const std::string kDetect = "toydetect zones=\"right=0.5,0.25,1,0.25,1,1,0.5,1;shelf=0,0,0.2,0,0,0.2\" ";

Frame catAt(double x) {
    return Frame::of(toyFrame({400, 240}, {{{x, 70}, 24}}), "BGR");
}

TEST(Zones, ACatWalksIntoOneAndOutAgain) {
    Harness harness(kDetect);
    for (int step = -25; step <= 25; ++step) {
        const int x = 330 - 10 * std::abs(step);
        const Frame frame = harness.process(catAt(x));
        if (step == 0) {
            EXPECT_EQ(frame.json()["cats"].at(0)["zones"], nlohmann::json({"right"}));
            EXPECT_STREQ(fctf_gst_cat_zone(fctf_gst_buffer_report(frame.buffer.get()), 0, 0), "right");
        } else if (x < 100) {
            EXPECT_EQ(frame.json()["cats"].at(0)["zones"], nlohmann::json::array());
        }
    }
    harness.send(gst_event_new_eos());
    EXPECT_THAT(harness.takeEvents(), ElementsAre("enter 1", "zone-enter 1", "zone-leave 1", "leave 1"));
}

TEST(Zones, ALogEndsEachStayHoweverThePipelineStops) {
    const TempFolder folder;
    {
        Harness harness(kDetect + "! fctflog mode=events location=" + (folder / "log").string());
        for (int i = 0; i < 11; ++i) {
            harness.process(catAt(300));
        }
    }
    std::vector<nlohmann::json> events;
    std::ifstream log(folder / "log");
    for (std::string line; std::getline(log, line);) {
        std::ranges::copy(nlohmann::json::parse(line)["events"].get<decltype(events)>(), std::back_inserter(events));
    }
    ASSERT_EQ(events.size(), 4U);
    EXPECT_EQ(events[1].dump(), R"({"id":1,"type":"zone-enter","zone":"right"})");
    EXPECT_EQ(events[2].dump(), R"({"duration":1.0,"id":1,"type":"zone-leave","zone":"right"})");
    EXPECT_EQ(events[3]["type"], "leave");
}

TEST(Zones, ABadChangeIsUndoneAndAGoodOneEndsTheStay) {
    Harness harness(kDetect);
    harness.process(catAt(300));
    harness.set("fctfdetect", "zones", "door=1,2");
    EXPECT_EQ(harness.process(catAt(300)).json()["cats"].at(0)["zones"].size(), 1U);
    EXPECT_THAT(textOf(harness.message(GST_MESSAGE_WARNING)), testing::HasSubstr("\"door\""));
    harness.set("fctfdetect", "zones", "");
    const Frame frame = harness.process(catAt(300));
    EXPECT_FALSE(frame.json()["cats"].at(0).contains("zones"));
    fctf_event event{};
    ASSERT_TRUE(fctf_gst_event(fctf_gst_buffer_report(frame.buffer.get()), 0, &event));
    EXPECT_EQ(event.type, FCTF_EVENT_ZONE_LEAVE);
    EXPECT_STREQ(event.zone, "right");
}

TEST(Zones, NamesAndZonesOfCatsSurviveAScaler) {
    Frame frame = Harness(kDetect).process(catAt(300));
    // As a model that knows names would have it.
    const GstStructure* report = fctf_gst_buffer_report(frame.buffer.get());
    for (const char* list : {"cats", "events"}) {
        gst_structure_set(const_cast<GstStructure*>(fctf_gst_item(report, list, 0)), "name", G_TYPE_STRING, "Tom",
                          nullptr);
    }
    const Frame scaled = Harness("videoscale ! capsfilter caps=video/x-raw,width=200,height=120").process(frame);
    EXPECT_EQ(scaled.json()["cats"].at(0)["name"], "Tom");
    EXPECT_EQ(scaled.json()["cats"].at(0)["zones"], nlohmann::json({"right"}));
    EXPECT_EQ(scaled.json()["events"].at(0)["name"], "Tom");
    fctf_cat cat{};
    ASSERT_TRUE(fctf_gst_cat(fctf_gst_buffer_report(scaled.buffer.get()), 0, &cat));
    EXPECT_STREQ(cat.name, "Tom");
}

TEST(Zones, TheOverlayOutlinesThemAndShadesWhatIsLeftOut) {
    const Frame grey = Frame::of(cv::Mat(240, 400, CV_8UC3, cv::Scalar::all(100)), "BGR");
    const auto drawn = [&](const std::string& settings) -> cv::Mat_<cv::Vec3b> {
        return Harness(kDetect + "region=40,0,360,240 ! videoscale ! video/x-raw,width=200,height=120 ! fctfoverlay " +
                       settings)
            .process(grey)
            .bgr();
    };
    const cv::Vec3b plain = cv::Vec3b::all(100);
    const auto usual = drawn("");
    EXPECT_EQ(usual(80, 100), cv::Vec3b::all(255));
    EXPECT_EQ(usual(80, 150), plain);
    EXPECT_EQ(usual(80, 19), plain);
    const auto shaded = drawn("draw-zones=false draw-mask=true");
    EXPECT_EQ(shaded(80, 100), plain);
    EXPECT_LT(shaded(80, 19)[1], 60);
    EXPECT_EQ(shaded(80, 20), plain);
}

} // namespace
} // namespace fctf::test
