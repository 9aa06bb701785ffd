// What real streams do to fctfdetect, and what it tells applications.

#include <thread>

#include <opencv2/imgproc.hpp>

#include <opencv2/imgcodecs.hpp>

#include "files.h"
#include "pictures/pictures.h"
#include "support/checks.h"
#include "support/harness.h"
#include "support/pictures.h"
#include "support/toy_cats.h"
#include "write_file.h"

namespace fctf::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const cv::Size kSize(400, 240);
constexpr Circle kLeft{{90, 70}, 26};
constexpr Circle kRight{{290, 110}, 22};

Frame frameWith(const std::vector<Circle>& heads) {
    return Frame::of(toyFrame(kSize, heads));
}

void show(Harness& harness, const Frame& frame, int times) {
    for (int i = 0; i < times; ++i) {
        harness.process(frame);
    }
}

TEST(Visits, ACatHiddenForThreeFramesIsOneVisit) {
    Harness harness("toydetect");
    for (int frame = 0; frame < 20; ++frame) {
        const bool hidden = frame >= 8 && frame < 11;
        const Circle head{{80.0 + 8 * frame, 70}, 26};
        const std::vector<Cat> cats = harness.process(hidden ? frameWith({}) : frameWith({head})).cats();
        ASSERT_THAT(cats, ElementsAre(hasHead(head))) << frame;
        EXPECT_EQ(cats[0].id, 1);
    }
    harness.send(gst_event_new_eos());
    EXPECT_THAT(harness.takeEvents(), ElementsAre("enter 1", "leave 1"));
}

TEST(Visits, AStillCatStaysUntilItGoesOrTheStreamEnds) {
    Harness harness("toydetect leave-after=3");
    const Frame cat = frameWith({kLeft});
    for (int frame = 0; frame < 500; ++frame) {
        ASSERT_EQ(harness.process(cat).cats().size(), 1U);
    }
    EXPECT_THAT(harness.takeEvents(), ElementsAre("enter 1"));
    show(harness, frameWith({}), 102);
    EXPECT_THAT(harness.takeEvents(), ElementsAre("leave 1"));
    harness.process(cat);
    harness.send(gst_event_new_eos());
    EXPECT_THAT(harness.takeEvents(), ElementsAre("enter 2", "leave 2"));
}

TEST(Visits, EndWhenThePipelineIsStopped) {
    Harness harness("toydetect");
    harness.process(frameWith({kLeft}));
    gst_element_set_state(harness.get()->element, GST_STATE_READY);
    EXPECT_THAT(harness.takeEvents(), ElementsAre("enter 1", "leave 1"));
}

TEST(Visits, EndAtAFlushButNotAtADiscontinuity) {
    Harness harness("toydetect interval=5");
    const Frame cat = frameWith({kLeft});
    GST_BUFFER_FLAG_SET(cat.buffer.get(), GST_BUFFER_FLAG_DISCONT);
    show(harness, cat, 7);
    EXPECT_THAT(harness.takeEvents(), ElementsAre("enter 1"));

    harness.seek(60 * GST_SECOND);
    const Frame after = harness.process(frameWith({kRight}));
    EXPECT_THAT(after.cats(), ElementsAre(hasHead(kRight)));
    EXPECT_EQ(after.json()["pts"], 60);
    EXPECT_THAT(harness.takeEvents(), ElementsAre("leave 1", "enter 2"));
}

TEST(Visits, EndAsSoonAsLeaveAfterSays) {
    Harness harness("toydetect leave-after=0.5");
    EXPECT_TRUE(harness.process(frameWith({kLeft})).cats().at(0).entered);
    show(harness, frameWith({}), 4);
    EXPECT_THAT(harness.takeEvents(), ElementsAre("enter 1"));
    show(harness, frameWith({}), 3);
    EXPECT_THAT(harness.takeEvents(), ElementsAre("leave 1"));
}

TEST(Visits, ADoubtfulCatInThePrerollDoesNotEnterAtASeek) {
    Frame faint;
    for (double contrast = 1; !faint.buffer && contrast > 0; contrast -= 0.02) {
        cv::Mat picture;
        cv::addWeighted(toyFrame(kSize, {kLeft}), contrast, withNoise(toyFrame(kSize, {}), 60, 1), 1 - contrast, 0,
                        picture);
        const std::vector<Cat> cats = Harness("toydetect threshold=0.1").process(Frame::of(picture)).cats();
        if (cats.size() == 1 && !cats[0].entered) {
            faint = Frame::of(picture);
        }
    }
    ASSERT_TRUE(faint.buffer);
    for (const bool seeks : {false, true}) {
        Harness harness("toydetect threshold=0.1");
        harness.process(faint);
        if (seeks) {
            harness.seek(5 * GST_SECOND);
            EXPECT_THAT(harness.process(frameWith({})).json()["events"], IsEmpty());
        }
        harness.send(gst_event_new_eos());
        EXPECT_EQ(harness.takeEvents().size(), seeks ? 0U : 2U);
    }
}

TEST(Visits, FramesWithNeitherTimestampNorRateTakeTheirArrivalTime) {
    Harness harness("toydetect leave-after=0.2");
    harness.time = harness.frameDuration = GST_CLOCK_TIME_NONE;
    EXPECT_EQ(harness.process(frameWith({kLeft})).json()["pts"], 0);
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
    const nlohmann::json later = harness.process(frameWith({})).json();
    EXPECT_GE(later["pts"], 0.25);
    EXPECT_THAT(later["time"].get<std::string>(), testing::MatchesRegex("2[0-9-]{9}T[0-9:]{8}\\.[0-9]{3}Z"));
    harness.process(frameWith({}));
    EXPECT_THAT(harness.takeEvents(), ElementsAre("enter 1", "leave 1"));
}

TEST(Visits, NeedNoTimestamps) {
    Harness harness("toydetect leave-after=3");
    harness.time = GST_CLOCK_TIME_NONE;
    EXPECT_TRUE(harness.process(frameWith({kLeft})).json()["pts"].is_null());
    show(harness, frameWith({}), 32);
    EXPECT_THAT(harness.takeEvents(), ElementsAre("enter 1", "leave 1"));
}

TEST(Messages, HaveTheReportAndFacedetectsTimes) {
    Harness harness("toydetect source=garden");
    harness.process(frameWith({}));
    EXPECT_FALSE(harness.message(GST_MESSAGE_ELEMENT));
    const nlohmann::json report = harness.process(frameWith({kLeft})).json();
    EXPECT_EQ(report["source"], "garden");
    EXPECT_FALSE(report.contains("time"));
    const Owned<GstMessage> message = harness.message(GST_MESSAGE_ELEMENT);
    const GstStructure* fields = gst_message_get_structure(message.get());
    EXPECT_EQ(nlohmann::json::parse(gst_structure_get_string(fields, "json")), report);
    for (const char* name : {"timestamp", "stream-time", "running-time", "duration"}) {
        EXPECT_EQ(g_value_get_uint64(gst_structure_get_value(fields, name)), GST_SECOND / 10) << name;
    }
    harness.set("fctfdetect", "post-messages", "false");
    harness.process(frameWith({kLeft}));
    EXPECT_FALSE(harness.message(GST_MESSAGE_ELEMENT));
}

TEST(Messages, OfPosesAloneDoNotPileUpUnread) {
    Harness harness("toydetect");
    const Frame cat = frameWith({kLeft});
    show(harness, cat, 1200);
    harness.process(frameWith({kLeft, kRight}));
    std::vector<Owned<GstMessage>> kept;
    while (Owned<GstMessage> message = harness.message(GST_MESSAGE_ELEMENT)) {
        kept.push_back(std::move(message));
    }
    ASSERT_EQ(kept.size(), 512U + 2);
    EXPECT_THAT(gst_structure_get_string(gst_message_get_structure(kept.back().get()), "json"), HasSubstr("\"enter\""));
    // Those that have been read do not count, though they are kept.
    harness.process(cat);
    EXPECT_TRUE(harness.message(GST_MESSAGE_ELEMENT));
}

TEST(LessWork, AnIntervalCarriesPosesOverAndSaysSo) {
    Harness harness("toydetect interval=5");
    std::vector<Cat> held;
    for (int frame = 0; frame < 12; ++frame) {
        const Circle head{{80.0 + 3 * frame, 70}, 26};
        const Frame output = harness.process(frameWith({head}));
        ASSERT_EQ(output.json()["fresh"], frame % 5 == 0);
        if (frame % 5 == 0) {
            held = output.cats();
            EXPECT_THAT(held, ElementsAre(hasHead(head)));
        }
        EXPECT_EQ(output.cats(), held);
    }
}

TEST(LessWork, ARegionKeepsFullFrameCoordinates) {
    const Frame both = frameWith({kLeft, kRight});
    EXPECT_THAT(Harness("toydetect region=200,50,500,150").process(both).cats(), ElementsAre(hasHead(kRight)));
    EXPECT_THAT(Harness("toydetect region=\"0, 0, 100, 80\"").process(both).cats(), ElementsAre(hasHead(kLeft)));
    EXPECT_THAT(Harness("toydetect region=100,0,180,240").process(both).cats(), IsEmpty());
}

TEST(LessWork, MotionOutsideTheRegionCostsNoSearch) {
    Harness harness("toydetect region=200,0,200,240");
    harness.process(frameWith({}));
    EXPECT_EQ(harness.process(frameWith({kLeft})).json()["fresh"], false);
    EXPECT_EQ(harness.process(frameWith({kLeft, kRight})).json()["fresh"], true);
}

TEST(LessWork, AMaskIsReadHoweverItWasPainted) {
    const TempFolder folder;
    const auto painted = [](int type, const cv::Scalar& ground, const cv::Scalar& black) {
        cv::Mat mask(30, 50, type, ground);
        mask.colRange(0, 25) = black;
        return mask;
    };
    for (const auto& [name, mask] : {std::pair{"grey.png", painted(CV_8U, 255, 0)},
                                     {"grey.pgm", painted(CV_8U, 255, 0)},
                                     {"ones.pgm", painted(CV_8U, 1, 0)},
                                     {"deep.png", painted(CV_16U, 65535, 0)},
                                     {"deep.pgm", painted(CV_16U, 0xff00, 0x00ff)},
                                     {"deep-layer.png", painted(CV_16UC4, {0, 0, 0, 0}, {0, 0, 0, 65535})},
                                     {"snapshot.png", painted(CV_8UC3, {90, 60, 120}, {2, 2, 2})},
                                     {"layer.png", painted(CV_8UC4, {0, 0, 0, 0}, {0, 0, 0, 255})}}) {
        cv::imwrite(folder / name, mask);
        EXPECT_THAT(Harness("toydetect mask=" + (folder / name).string()).process(frameWith({kLeft, kRight})).cats(),
                    ElementsAre(hasHead(kRight)))
            << name;
    }
}

TEST(Settings, ChangeWhilePlaying) {
    Harness harness("toydetect track=false");
    const Frame cat = frameWith({kLeft});
    const auto catsWith = [&](const char* property, const std::string& value) {
        harness.set("fctfdetect", property, value);
        return harness.process(cat).cats().size();
    };
    EXPECT_EQ(catsWith("threads", "1"), 1U);
    EXPECT_EQ(catsWith("threshold", "1"), 0U);
    EXPECT_EQ(catsWith("threshold", "0.9"), 1U);
    const std::vector<Cat> before = harness.process(cat).cats();
    harness.set("fctfdetect", "model", FCTF_MODEL);
    EXPECT_NE(harness.process(cat).cats(), before);
    harness.set("fctfdetect", "model", kToyModelFile);
    EXPECT_EQ(harness.process(cat).cats(), before);
}

TEST(Settings, AVisitOutlastsAChange) {
    Harness harness("toydetect");
    harness.process(frameWith({kLeft}));
    harness.set("fctfdetect", "threshold", "0.6");
    EXPECT_EQ(harness.process(frameWith({kLeft})).cats().at(0).id, 1);
    harness.set("fctfdetect", "track", "false");
    EXPECT_EQ(harness.process(frameWith({kLeft})).cats().at(0).id, 0);
    EXPECT_THAT(harness.takeEvents(), ElementsAre("enter 1", "leave 1"));
}

TEST(Settings, ANewRegionAppliesAtOnce) {
    Harness harness("toydetect interval=50");
    show(harness, frameWith({kLeft, kRight}), 3);
    harness.set("fctfdetect", "region", "200,0,200,240");
    EXPECT_THAT(harness.process(frameWith({kLeft, kRight})).cats(), ElementsAre(hasHead(kRight)));
}

TEST(Settings, AVisitOutlastsATurn) {
    Harness harness("toydetect");
    const Frame cat = frameWith({kLeft});
    harness.process(cat);
    harness.set("fctfdetect", "orientation", "horiz");
    EXPECT_THAT(harness.process(cat).cats(), ElementsAre(hasHead(kLeft)));
    EXPECT_THAT(harness.takeEvents(), ElementsAre("enter 1"));
}

TEST(Settings, AMistakeWhilePlayingIsAWarningThatNamesIt) {
    const TempFolder folder;
    writePicture(folder / "black.png", cv::Mat::zeros(4, 4, CV_8U));
    writeFile(folder / "cut.pgm", "P5 100 100 255 abc");
    writeFile(folder / "nearly.pgm", "P5 4 4 255 " + std::string(15, 'x'));
    writeFile(folder / "half.pgm", "P5 4 4 65535 " + std::string(24, 'x'));
    writeFile(folder / "huge.pgm", "P5 9000 9000 255 abc");
    writeFile(folder / "cut.png", readFile(FCTF_SAMPLE, 1 << 20).substr(0, 9000));
    for (const auto& [property, value, cause] :
         {std::tuple<const char*, std::string, const char*>{"model", "gone.fctf", "gone.fctf: No such"},
          {"region", "1,2,3", "x,y,width,height"},
          {"region", "1,2,3,4,5", "x,y,width,height"},
          {"region", "1,2,-3,4", "x,y,width,height"},
          {"region", "5000,0,10,10", "outside the frame"},
          {"min-radius", "2", "at least 4"},
          {"orientation", "custom", "orientation"},
          {"mask", "gone.png", "gone.png: No such"},
          {"mask", FCTF_MODEL, "cat.fctf: cannot be read as a picture"},
          {"mask", folder / "black.png", "black.png: the mask is all black"},
          {"mask", folder / "cut.pgm", "cut.pgm: cannot be read"},
          {"mask", folder / "nearly.pgm", "nearly.pgm: cannot be read"},
          {"mask", folder / "half.pgm", "half.pgm: cannot be read"},
          {"mask", folder / "huge.pgm", "huge.pgm: a mask may have"},
          {"mask", folder / "cut.png", "cut.png: cannot be read"}}) {
        Harness harness("toydetect");
        harness.process(frameWith({}));
        harness.set("fctfdetect", property, value);
        EXPECT_EQ(harness.process(frameWith({kLeft})).cats().size(), 1U);
        EXPECT_THAT(textOf(harness.message(GST_MESSAGE_WARNING)), HasSubstr(cause));
        harness.set("fctfdetect", "source", "later");
        EXPECT_EQ(harness.process(frameWith({kLeft})).json()["source"], "later");
        EXPECT_FALSE(harness.message(GST_MESSAGE_WARNING));
    }
}

TEST(RealStreams, SizeAndFormatChangesLeaveNoStalePose) {
    Harness harness("toydetect interval=4 ! fctfoverlay");
    for (const auto& [scale, format] : {std::pair{1, "I420"}, {4, "I420"}, {1, "I420"}, {1, "RGB"}, {2, "P010_10LE"}}) {
        const Circle head{{kLeft.centre.x * scale, kLeft.centre.y * scale}, kLeft.radius * scale};
        const Frame frame = Frame::of(toyFrame(kSize * scale, {head}), format);
        for (int repeat = 0; repeat < 3; ++repeat) {
            EXPECT_THAT(harness.process(frame).cats(), ElementsAre(hasHead(head))) << scale << format;
        }
    }
    EXPECT_THAT(harness.takeEvents(), ElementsAre("enter 1"));
    EXPECT_THAT(harness.process(frameWith({})).cats(), IsEmpty());
}

TEST(RealStreams, VideocropBeforeASinkThatTakesCropMeta) {
    Harness harness("videocrop left=200 top=40 ! toydetect");
    gst_harness_add_propose_allocation_meta(harness.get(), GST_VIDEO_META_API_TYPE, nullptr);
    gst_harness_add_propose_allocation_meta(harness.get(), GST_VIDEO_CROP_META_API_TYPE, nullptr);
    const Frame output = harness.process(frameWith({kLeft, kRight}));
    EXPECT_THAT(output.cats(), ElementsAre(hasHead({{90, 70}, kRight.radius})));
    EXPECT_EQ(output.json()["width"], 200);
}

TEST(RealStreams, NonSquarePixelsGiveAnOutlineThatIsRoundOnDisplay) {
    for (const cv::Size stored : {cv::Size(200, 240), {400, 120}}) {
        cv::Mat squeezed;
        cv::resize(toyFrame(kSize, {kRight}), squeezed, stored, 0, 0, cv::INTER_AREA);
        Frame input = Frame::of(squeezed, "BGR");
        input.info.par_n = kSize.width / stored.width;
        input.info.par_d = kSize.height / stored.height;
        const Frame output =
            Harness("toydetect ! fctfoverlay color=0xff0000 line-width=3 draw-labels=false").process(input);
        const nlohmann::json head = output.json()["cats"].at(0)["head"];
        const Circle shown{{head["x"].get<double>() * input.info.par_n, head["y"].get<double>() * input.info.par_d},
                           head["radius"].get<double>() * input.info.par_d};
        EXPECT_THAT((Cat{shown, {}}), hasHead(kRight));
        EXPECT_NEAR(head["radius_x"].get<double>() * input.info.par_n, shown.radius, 0.02);
        cv::Mat_<cv::Vec3b> displayed;
        cv::resize(output.bgr(), displayed, kSize, 0, 0, cv::INTER_NEAREST);
        for (const double angle : {0.0, -0.8, -1.6, 3.1}) {
            EXPECT_EQ(displayed(cvFloor(shown.centre.y + shown.radius * std::sin(angle)),
                                cvFloor(shown.centre.x + shown.radius * std::cos(angle))),
                      cv::Vec3b(0, 0, 255));
        }
    }
}

TEST(RealStreams, EachOrientationGivesTheSameCatInBufferCoordinates) {
    // A tag says what to do for display, so the stored picture is made by the inverse.
    for (const auto& [tag, method, inverse] : {std::tuple{"rotate-0", "identity", "identity"},
                                               {"rotate-90", "90r", "90l"},
                                               {"rotate-180", "180", "180"},
                                               {"rotate-270", "90l", "90r"},
                                               {"flip-rotate-0", "horiz", "horiz"},
                                               {"flip-rotate-90", "ur-ll", "ur-ll"},
                                               {"flip-rotate-180", "vert", "vert"},
                                               {"flip-rotate-270", "ul-lr", "ul-lr"}}) {
        SCOPED_TRACE(tag);
        const auto stored = [turn = std::string(inverse)](const cv::Mat& upright) {
            return Harness("videoflip video-direction=" + turn).process(Frame::of(upright, "BGRx"));
        };
        const auto storedPlace = [&](const Point& upright) {
            cv::Mat mark = cv::Mat::zeros(kSize, CV_8UC3);
            mark.at<cv::Vec3b>(cvFloor(upright.y), cvFloor(upright.x)) = {255, 255, 255};
            cv::Point place;
            cv::minMaxLoc(stored(mark).bgr().reshape(1), nullptr, nullptr, nullptr, &place);
            return Point{std::floor(place.x / 3.0) + 0.5, place.y + 0.5};
        };
        const Cat upright = Harness("toydetect").process(Frame::of(toyFrame(kSize, {kLeft}), "BGRx")).cats().at(0);
        Harness tagged("toydetect");
        tagged.process(stored(toyFrame(kSize, {})));
        tagged.send(gst_event_new_tag(gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, tag, nullptr)));
        const Frame input = stored(toyFrame(kSize, {kLeft}));
        const std::vector<Cat> cats = tagged.process(input).cats();
        ASSERT_THAT(cats, ElementsAre(hasHead({storedPlace(upright.head.centre), upright.head.radius}, 0.03)));
        EXPECT_LT(distance(cats[0].belly, storedPlace(upright.belly)), 1);
        const auto crownOf = [](const Cat& cat) {
            const Point up = crownward(cat.tilt.value_or(NAN));
            return Point{cat.head.centre.x + cat.head.radius * up.x, cat.head.centre.y + cat.head.radius * up.y};
        };
        EXPECT_LT(distance(crownOf(cats[0]), storedPlace(crownOf(upright))), 1.5);
        EXPECT_EQ(Harness(std::string("toydetect orientation=") + method).process(input).cats(), cats);
    }
}

TEST(RealStreams, ATagThatVideoflipHasFollowedIsNotFollowedAgain) {
    cv::Mat sideways;
    cv::rotate(toyFrame(kSize, {kLeft}), sideways, cv::ROTATE_90_COUNTERCLOCKWISE);
    for (const std::string direction : {"auto", "90r"}) {
        Harness harness("videoflip video-direction=" + direction + " ! identity ! toydetect track=false");
        harness.process(Frame::of(sideways));
        harness.send(gst_event_new_tag(gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, "rotate-90", nullptr)));
        EXPECT_THAT(harness.process(Frame::of(sideways)).cats(), ElementsAre(hasHead(kLeft))) << direction;
    }
}

TEST(RealStreams, InterlacedFramesAreReadByOneField) {
    const auto catsAfterMoving = [](double pixels) {
        cv::Mat combed = toyFrame(kSize, {kRight});
        const cv::Mat later = toyFrame(kSize, {{{kRight.centre.x + pixels, kRight.centre.y}, kRight.radius}});
        for (int y = 1; y < combed.rows; y += 2) {
            later.row(y).copyTo(combed.row(y));
        }
        Frame frame = Frame::of(combed, "YUY2");
        frame.info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
        return Harness("toydetect").process(frame).cats();
    };
    EXPECT_THAT(catsAfterMoving(0), ElementsAre(hasHead(kRight, 0.1)));
    EXPECT_EQ(catsAfterMoving(18), catsAfterMoving(0));
}

} // namespace
} // namespace fctf::test
