#include <fstream>
#include <map>

#include "support/checks.h"
#include "support/harness.h"
#include "support/pictures.h"
#include "support/toy_cats.h"
#include "write_file.h"

namespace fctf::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<nlohmann::json> linesOf(const std::filesystem::path& file) {
    std::vector<nlohmann::json> lines;
    std::ifstream stream(file);
    for (std::string line; std::getline(stream, line);) {
        lines.push_back(nlohmann::json::parse(line));
    }
    return lines;
}

std::string eventsIn(const std::filesystem::path& file) {
    std::string events;
    for (const nlohmann::json& line : linesOf(file)) {
        for (const nlohmann::json& event : line["events"]) {
            events += event["type"].get<std::string>() + event["id"].dump() + " ";
        }
    }
    return events;
}

class Log : public testing::Test {
protected:
    [[nodiscard]] Harness logging(const std::string& settings = "") const {
        return Harness("toydetect ! fctflog location=" + file_.string() + " " + settings);
    }

    TempFolder folder_;
    std::filesystem::path file_ = folder_ / "cats.jsonl";
    Frame empty_ = Frame::of(toyFrame({320, 240}, {}));
    Frame cat_ = Frame::of(toyFrame({320, 240}, {{{160, 70}, 40}}));
};

TEST_F(Log, WritesEachFramesMetaAtOnce) {
    writeFile(file_, "\"an earlier run\"\n");
    Harness harness = logging();
    const nlohmann::json first = harness.process(empty_).json();
    EXPECT_THAT(linesOf(file_), ElementsAre(first));
    const nlohmann::json second = harness.process(cat_).json();
    EXPECT_THAT(linesOf(file_), ElementsAre(first, second));
}

TEST_F(Log, CanAppendAndSkipFramesWithoutCats) {
    writeFile(file_, "7\n");
    Harness harness = logging("append=true mode=cats");
    harness.process(empty_);
    const nlohmann::json withCat = harness.process(cat_).json();
    EXPECT_THAT(linesOf(file_), ElementsAre(7, withCat));
}

TEST_F(Log, ACameraIsAppendedUnlessAppendIsFalse) {
    for (const auto& [settings, lines] : {std::pair{"", 2U}, {"append=false", 1U}}) {
        writeFile(file_, "7\n");
        Harness harness = logging(settings);
        gst_harness_set_live(harness.get(), TRUE);
        harness.process(empty_);
        EXPECT_EQ(linesOf(file_).size(), lines) << settings;
    }
}

TEST_F(Log, AFileIsReplacedOnlyByAFirstLineOrAWholeRecording) {
    writeFile(file_, "7\n");
    for (const char* settings : {"mode=events", "mode=events append=false"}) {
        logging(settings).process(empty_);
        logging(settings).send(gst_event_new_eos());
        EXPECT_THAT(linesOf(file_), ElementsAre(7)) << settings;
    }
    Harness harness = logging("mode=events");
    harness.process(empty_);
    harness.send(gst_event_new_eos());
    EXPECT_THAT(linesOf(file_), ElementsAre());
}

TEST_F(Log, ARestartKeepsWhatTheElementWrote) {
    writeFile(file_, "7\n");
    const std::string description =
        "videotestsrc num-buffers=2 ! video/x-raw,width=32,height=32 ! fctfdetect model=" + kToyModelFile +
        " ! fctflog location=" + file_.string() + " ! fakesink";
    const Owned<GstElement> pipeline(gst_parse_launch(description.c_str(), nullptr));
    const Owned<GstBus> bus(gst_element_get_bus(pipeline.get()));
    for (const GstState between : {GST_STATE_READY, GST_STATE_NULL, GST_STATE_NULL}) {
        gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
        EXPECT_TRUE(Owned<GstMessage>(gst_bus_timed_pop_filtered(bus.get(), 60 * GST_SECOND, GST_MESSAGE_EOS)));
        gst_element_set_state(pipeline.get(), between);
    }
    EXPECT_EQ(linesOf(file_).size(), 6U);
}

TEST_F(Log, ALineThatAPowerCutToreDoesNotSpoilTheNext) {
    writeFile(file_, "7\n12");
    const nlohmann::json line = logging("append=true").process(empty_).json();
    EXPECT_THAT(linesOf(file_), ElementsAre(7, 12, line));
}

TEST_F(Log, EveryEnterHasItsLeaveHoweverThePipelineEnds) {
    for (const std::string between : {"identity", "jpegenc ! jpegdec", "videocrop left=20",
                                      "queue leaky=downstream max-size-buffers=1 ! identity sleep-time=30000"}) {
        for (const GstState end : {GST_STATE_VOID_PENDING, GST_STATE_READY, GST_STATE_NULL}) {
            SCOPED_TRACE(between + " to " + gst_element_state_get_name(end));
            Harness harness("toydetect leave-after=0.3 ! " + between + " ! fctflog location=" + file_.string());
            harness.push(empty_);
            harness.pull();
            for (int frame = 1; frame < 15; ++frame) {
                harness.push(frame == 3 || frame >= 10 ? cat_ : empty_);
            }
            if (end == GST_STATE_VOID_PENDING) {
                harness.send(gst_event_new_eos());
                for (GstEventType type = GST_EVENT_UNKNOWN; type != GST_EVENT_EOS;) {
                    GstEvent* event = gst_harness_pull_event(harness.get());
                    type = GST_EVENT_TYPE(event);
                    gst_event_unref(event);
                }
            } else {
                gst_element_set_state(harness.get()->element, end);
            }
            ASSERT_EQ(eventsIn(file_), "enter1 leave1 enter2 leave2 ");
            const nlohmann::json last = linesOf(file_).back();
            EXPECT_EQ(last["pts"], 1.5);
            EXPECT_EQ(last["events"][0]["duration"], 0.4);
            EXPECT_EQ(last["events"][0]["best_pts"], 1);
        }
    }
}

TEST_F(Log, FollowsTheMetasWhereItCannotReachTheDetector) {
    Harness detector("toydetect");
    Harness log("fctflog location=" + file_.string());
    for (int frame = 0; frame < 3; ++frame) {
        const Frame searched = detector.process(cat_);
        log.process(searched);
        log.process(searched);
    }
    gst_element_set_state(log.get()->element, GST_STATE_NULL);
    EXPECT_EQ(eventsIn(file_), "enter1 leave1 ");
    EXPECT_EQ(linesOf(file_).back()["events"][0]["duration"], 0.2);
}

TEST_F(Log, EventsDoNotWaitForPosesThatNeverCome) {
    Harness harness("toydetect ! identity ! fctflog location=" + file_.string());
    const Owned<GstElement> between(gst_harness_find_element(harness.get(), "identity"));
    const auto strip = [](GstPad*, GstPadProbeInfo* info, gpointer) {
        GstBuffer* buffer = gst_pad_probe_info_get_buffer(info);
        gst_buffer_remove_meta(buffer, &gst_buffer_get_custom_meta(buffer, "FctfPoseMeta")->meta);
        return GST_PAD_PROBE_OK;
    };
    gst_pad_add_probe(GST_PAD(between->sinkpads->data), GST_PAD_PROBE_TYPE_BUFFER, strip, nullptr, nullptr);
    harness.process(cat_);
    EXPECT_EQ(eventsIn(file_), "enter1 ");
}

TEST_F(Log, ASeekEndsAVisitWhereItWas) {
    Harness harness = logging("mode=events");
    harness.process(cat_);
    harness.seek(5 * GST_SECOND);
    EXPECT_EQ(harness.process(empty_).json()["events"][0]["type"], "leave");
    harness.send(gst_event_new_eos());
    EXPECT_EQ(eventsIn(file_), "enter1 leave1 ");
    EXPECT_EQ(linesOf(file_).back()["pts"], 0.1);
}

TEST_F(Log, AllowsForACropThatIsOnlyAMeta) {
    const Frame input = Frame::of(toyFrame({480, 240}, {{{70, 70}, 30}, {{340, 90}, 30}}));
    for (const int earlierCrop : {0, 20}) {
        if (earlierCrop > 0) {
            GstVideoCropMeta* crop = gst_buffer_add_video_crop_meta(input.buffer.get());
            crop->y = earlierCrop;
            crop->width = 480;
            crop->height = 240 - earlierCrop;
        }
        Harness harness("toydetect ! videocrop left=200 ! queue ! fctflog location=" + file_.string());
        gst_harness_add_propose_allocation_meta(harness.get(), GST_VIDEO_META_API_TYPE, nullptr);
        gst_harness_add_propose_allocation_meta(harness.get(), GST_VIDEO_CROP_META_API_TYPE, nullptr);
        harness.process(input);
        const nlohmann::json line = linesOf(file_).at(0);
        EXPECT_EQ(line["width"], 280);
        ASSERT_EQ(line["cats"].size(), 1U);
        const nlohmann::json& cat = line["cats"][0];
        EXPECT_NEAR(cat["head"]["x"], 140, 5);
        EXPECT_NEAR(cat["head"]["y"], 90 - earlierCrop, 5);
        EXPECT_LT(cat["body"]["left"], 140);
        EXPECT_LE(cat["body"]["right"], 280);
    }
}

TEST_F(Log, BehindAMixerHasEachDetectorsEvents) {
    std::string description = "compositor name=mixer sink_1::xpos=320 sink_1::width=160 sink_1::height=120 ! "
                              "fctflog location=" +
                              file_.string() + " ! fakesink ";
    for (const char* name : {"a", "b"}) {
        description += cv::format("appsrc name=%s format=time ! fctfdetect source=%s model=%s ! mixer. ", name, name,
                                  kToyModelFile.c_str());
    }
    const Owned<GstElement> pipeline(gst_parse_launch(description.c_str(), nullptr));
    gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
    cat_.info.fps_n = 10;
    GST_BUFFER_PTS(cat_.buffer.get()) = 0;
    GST_BUFFER_DURATION(cat_.buffer.get()) = GST_SECOND / 10;
    for (const char* name : {"a", "b"}) {
        const Owned<GstElement> source(gst_bin_get_by_name(GST_BIN(pipeline.get()), name));
        g_object_set(source.get(), "caps", Owned<GstCaps>(gst_video_info_to_caps(&cat_.info)).get(), nullptr);
        GstFlowReturn flow = GST_FLOW_OK;
        g_signal_emit_by_name(source.get(), "push-buffer", cat_.buffer.get(), &flow);
        g_signal_emit_by_name(source.get(), "end-of-stream", &flow);
    }
    const Owned<GstBus> bus(gst_element_get_bus(pipeline.get()));
    EXPECT_TRUE(Owned<GstMessage>(gst_bus_timed_pop_filtered(bus.get(), 60 * GST_SECOND, GST_MESSAGE_EOS)));
    gst_element_set_state(pipeline.get(), GST_STATE_NULL);

    std::map<std::string, std::string> events;
    std::vector<double> heads;
    for (const nlohmann::json& line : linesOf(file_)) {
        for (const nlohmann::json& event : line["events"]) {
            events[line["source"]] += event["type"].get<std::string>() + " ";
        }
        for (const nlohmann::json& cat : line["cats"]) {
            heads.push_back(cat["head"]["x"]);
        }
    }
    EXPECT_THAT(events, ElementsAre(testing::Pair("a", "enter leave "), testing::Pair("b", "enter leave ")));
    if (GST_CHECK_VERSION(1, 28, 0)) {
        EXPECT_THAT(heads, ElementsAre(testing::DoubleNear(160, 6), testing::DoubleNear(400, 3)));
    }
}

TEST_F(Log, EventsModeHasTheLeaveAtTheEndOfTheStream) {
    Harness harness = logging("mode=events");
    for (const Frame* frame : {&empty_, &cat_, &cat_, &cat_}) {
        harness.process(*frame);
    }
    harness.send(gst_event_new_eos());
    const std::vector<nlohmann::json> lines = linesOf(file_);
    ASSERT_EQ(lines.size(), 2U);
    EXPECT_EQ(lines[0]["events"].dump(), R"([{"id":1,"type":"enter"}])");
    EXPECT_EQ(lines[1], nlohmann::json::parse(R"({"frame":4,"pts":0.4,"fresh":false,"width":320,"height":240,"cats":[],
        "events":[{"type":"leave","id":1,"duration":0.2,"best_pts":0.1}]})"));
}

TEST_F(Log, EachEventIsLoggedOnceThoughFramesAreDroppedOrRepeated) {
    empty_.info.fps_n = cat_.info.fps_n = 10;
    for (const std::string rate : {"1/1", "30/1"}) {
        Harness harness("toydetect leave-after=3 ! videorate ! video/x-raw,framerate=" + rate +
                        " ! fctflog mode=events location=" + file_.string());
        for (int frame = 0; frame < 60; ++frame) {
            harness.push(frame == 3 || frame > 52 ? cat_ : empty_);
        }
        harness.send(gst_event_new_eos());
        EXPECT_EQ(eventsIn(file_), "enter1 leave1 enter2 leave2 ") << rate;
    }
}

TEST_F(Log, EventsThatAFlushThrewAwayAreStillLogged) {
    // The closed valve stands for a queue whose contents never arrive.
    Harness harness("toydetect leave-after=3 ! valve ! fctflog location=" + file_.string());
    harness.push(cat_);
    harness.set("valve", "drop", "true");
    for (int frame = 0; frame < 40; ++frame) {
        harness.push(empty_);
    }
    harness.set("valve", "drop", "false");
    EXPECT_EQ(eventsIn(file_), "enter1 ");
    harness.seek(0);
    harness.push(cat_);
    EXPECT_EQ(eventsIn(file_), "enter1 leave1 enter2 ");
}

TEST_F(Log, OnlyTheLastDetectorsEventsAreLogged) {
    Harness harness("toydetect source=first ! fctfdetect model=" + kToyModelFile +
                    " ! fctflog location=" + file_.string());
    harness.push(cat_);
    harness.push(cat_);
    harness.send(gst_event_new_eos());
    EXPECT_EQ(eventsIn(file_), "enter1 leave1 ");
}

TEST_F(Log, SurvivesRotationByRenamingOrTruncating) {
    Harness harness = logging();
    const nlohmann::json first = harness.process(empty_).json();
    std::filesystem::rename(file_, folder_ / "cats.jsonl.1");
    const nlohmann::json second = harness.process(empty_).json();
    EXPECT_THAT(linesOf(folder_ / "cats.jsonl.1"), ElementsAre(first));
    EXPECT_THAT(linesOf(file_), ElementsAre(second));
    std::filesystem::resize_file(file_, 0);
    const nlohmann::json third = harness.process(empty_).json();
    EXPECT_THAT(linesOf(file_), ElementsAre(third));
}

TEST_F(Log, AFullDiskIsAnError) {
    Harness harness("toydetect ! fctflog location=/dev/full");
    EXPECT_EQ(harness.push(cat_), GST_FLOW_ERROR);
    const Owned<GstMessage> error = harness.message(GST_MESSAGE_ERROR);
    ASSERT_THAT(textOf(error), HasSubstr("/dev/full: cannot write: No space left"));
    g_autofree gchar* detail = nullptr;
    gst_message_parse_error(error.get(), nullptr, &detail);
    EXPECT_THAT(detail, testing::AllOf(HasSubstr("location="), HasSubstr("width=(int)320")));
}

TEST_F(Log, WarnsOnceWithoutADetector) {
    Harness harness("fctflog location=" + file_.string());
    harness.process(cat_);
    harness.process(cat_);
    EXPECT_THAT(textOf(harness.message(GST_MESSAGE_WARNING)), HasSubstr("put fctfdetect before fctflog"));
    EXPECT_FALSE(harness.message(GST_MESSAGE_WARNING));
}

TEST_F(Log, TheLocationIsFixedWhileItRuns) {
    Harness harness = logging();
    harness.set("fctflog", "location", folder_ / "other.jsonl");
    EXPECT_THAT(textOf(harness.message(GST_MESSAGE_WARNING)), HasSubstr("location cannot change"));
}

} // namespace
} // namespace fctf::test
