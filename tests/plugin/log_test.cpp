#include <fstream>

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
        Harness harness("toydetect ! videorate ! video/x-raw,framerate=" + rate +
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
    Harness harness("toydetect ! valve ! fctflog location=" + file_.string());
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
    EXPECT_THAT(textOf(harness.message(GST_MESSAGE_ERROR)), HasSubstr("/dev/full: cannot write: No space left"));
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
