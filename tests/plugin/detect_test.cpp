#include <fctf/opencv.h>

#include "files.h"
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

constexpr Circle kHead{{190, 80}, 30};

cv::Mat oneCat(cv::Size size = {320, 240}) {
    return toyFrame(size, {kHead});
}

std::vector<GstVideoRegionOfInterestMeta*> regionsOf(const Frame& frame) {
    std::vector<GstVideoRegionOfInterestMeta*> regions;
    gpointer state = nullptr;
    while (GstMeta* meta = gst_buffer_iterate_meta_filtered(frame.buffer.get(), &state,
                                                            GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
        regions.push_back(reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta));
    }
    return regions;
}

TEST(Detect, AttachesOnePoseMetaAFrame) {
    Harness harness("toydetect");
    const nlohmann::json empty = harness.process(Frame::of(toyFrame({320, 240}, {}))).json();
    EXPECT_EQ(empty, nlohmann::json::parse(
                         R"({"frame":0,"pts":0.0,"fresh":true,"width":320,"height":240,"cats":[],"events":[]})"));
    const Frame second = harness.process(Frame::of(oneCat()));
    EXPECT_EQ(second.json()["frame"], 1);
    EXPECT_EQ(second.json()["pts"], 0.1);
    EXPECT_THAT(second.cats(), ElementsAre(hasHead(kHead)));
}

TEST(Detect, TypedFieldsHoldWhatTheLibraryFinds) {
    const Frame frame = Harness("toydetect").process(Frame::of(oneCat(), "BGR"));
    const GstStructure* report =
        gst_custom_meta_get_structure(gst_buffer_get_custom_meta(frame.buffer.get(), "FctfPoseMeta"));
    const GstStructure* fields =
        gst_value_get_structure(gst_value_array_get_value(gst_structure_get_value(report, "cats"), 0));
    const auto number = [&](const char* name) { return g_value_get_double(gst_structure_get_value(fields, name)); };
    Detector detector(toyModel());
    const Cat expected = detect(detector, oneCat()).at(0);
    EXPECT_EQ((Circle{{number("head-x"), number("head-y")}, number("head-radius")}), expected.head);
    EXPECT_EQ(number("tilt"), expected.tilt);
    EXPECT_EQ((Point{number("belly-x"), number("belly-y")}), expected.belly);
    EXPECT_EQ(number("score"), expected.score);
    EXPECT_EQ((Box{number("body-left"), number("body-top"), number("body-right"), number("body-bottom")}),
              boxAround(expected));
}

TEST(Detect, AddsARegionOfInterestAroundEachCat) {
    const Frame input = Frame::of(toyFrame({640, 240}, {kHead, {{590, 120}, 30}}));
    gst_buffer_add_video_region_of_interest_meta(input.buffer.get(), "face", 0, 0, 5, 5)->id = 0;
    const Frame frame = Harness("toydetect").process(input);
    const std::vector<Cat> cats = frame.cats();
    ASSERT_EQ(cats.size(), 2U);
    ASSERT_EQ(regionsOf(frame).size(), 3U);
    for (int i = 0; i < 2; ++i) {
        const auto* region = gst_buffer_get_video_region_of_interest_meta_id(frame.buffer.get(), i + 1);
        EXPECT_STREQ(g_quark_to_string(region->roi_type), "cat");
        const cv::Rect2d box(region->x, region->y, region->w, region->h);
        EXPECT_EQ(box & cv::Rect2d(0, 0, 640, 240), box);
        EXPECT_NEAR(box.x, cats[i].body.left, 1.01);
        EXPECT_NEAR(box.y, cats[i].body.top, 1.01);
        EXPECT_NEAR(box.br().x, std::min(cats[i].body.right, 640.0), 1.01);
        EXPECT_NEAR(box.br().y, std::min(cats[i].body.bottom, 240.0), 1.01);
    }
}

TEST(Detect, FindsTheSameCatInEveryFormatAndRange) {
    Harness harness("toydetect");
    const Cat expected = harness.process(Frame::of(oneCat(), "BGR")).cats().at(0);
    const auto expectSame = [&](const Frame& frame) {
        const std::vector<Cat> cats = Harness("toydetect").process(frame).cats();
        ASSERT_THAT(cats, ElementsAre(hasHead(expected.head, 0.05)));
        EXPECT_LT(distance(cats[0].belly, expected.belly), 0.2 * kHead.radius);
    };
    ASSERT_GT(formatsOf("fctfdetect").size(), 60U);
    for (const std::string& format : formatsOf("fctfdetect")) {
        SCOPED_TRACE(format);
        expectSame(Frame::of(oneCat(), format));
    }
    expectSame(Frame::of(oneCat(), "I420", "1:4:0:0"));
}

// The same pixels with padded rows and planes, in a buffer that is otherwise junk.
Frame padded(const Frame& packed) {
    GstVideoInfo layout = packed.info;
    GstVideoAlignment padding{
        .padding_top = 4, .padding_bottom = 10, .padding_left = 12, .padding_right = 22, .stride_align = {}};
    gst_video_info_align(&layout, &padding);
    Frame frame{packed.info, Owned<GstBuffer>(gst_buffer_new_memdup(
                                 noise(static_cast<int>(layout.size), 1, 1).grey.data, layout.size))};
    gst_buffer_add_video_meta_full(frame.buffer.get(), GST_VIDEO_FRAME_FLAG_NONE, layout.finfo->format, layout.width,
                                   layout.height, layout.finfo->n_planes, layout.offset, layout.stride);
    GstVideoFrame from;
    GstVideoFrame to;
    CV_Assert(gst_video_frame_map(&from, &packed.info, packed.buffer.get(), GST_MAP_READ) &&
              gst_video_frame_map(&to, &layout, frame.buffer.get(), GST_MAP_WRITE));
    gst_video_frame_copy(&to, &from);
    gst_video_frame_unmap(&from);
    gst_video_frame_unmap(&to);
    return frame;
}

TEST(Detect, IgnoresPaddingAtAnyStrideAndOffset) {
    for (const char* format : {"I420", "NV12", "YUY2", "RGB", "GRAY8", "P010_10LE"}) {
        const Frame packed = Frame::of(oneCat({323, 241}), format);
        const Frame expected = Harness("toydetect threshold=0").process(packed);
        ASSERT_THAT(expected.cats(), testing::Not(IsEmpty()));
        EXPECT_EQ(Harness("toydetect threshold=0").process(padded(packed)).json(), expected.json()) << format;
    }
}

TEST(Detect, SharesThePixelsAndLeavesAHeldBufferAlone) {
    const Frame input = Frame::of(oneCat());
    Harness harness("toydetect");
    harness.process(input);
    ASSERT_EQ(gst_harness_push(harness.get(), gst_buffer_ref(input.buffer.get())), GST_FLOW_OK);
    const Frame output = harness.pull();
    EXPECT_EQ(gst_buffer_peek_memory(output.buffer.get(), 0), gst_buffer_peek_memory(input.buffer.get(), 0));
    EXPECT_EQ(output.cats().size(), 1U);
    EXPECT_TRUE(input.json().is_null());
    EXPECT_THAT(regionsOf(input), IsEmpty());
}

TEST(Detect, ThePoseSurvivesConversionAndIsRescaled) {
    const Frame input = Frame::of(oneCat());
    const Frame plain = Harness("toydetect").process(input);
    EXPECT_EQ(Harness("toydetect ! videoconvert ! capsfilter caps=video/x-raw,format=RGBA").process(input).json(),
              plain.json());

    const Frame halved = Harness("toydetect ! videoconvert ! video/x-raw,format=RGBA ! videoscale ! capsfilter "
                                 "caps=video/x-raw,width=160,height=120")
                             .process(input);
    nlohmann::json expected = plain.json()["cats"][0].flatten();
    const nlohmann::json got = halved.json()["cats"][0].flatten();
    ASSERT_EQ(got.size(), expected.size());
    for (const auto& field : expected.items()) {
        if (field.value().is_boolean()) {
            EXPECT_EQ(got[field.key()], field.value());
            continue;
        }
        const bool length = field.key().starts_with("/head") || field.key().starts_with("/b");
        EXPECT_NEAR(got[field.key()].get<double>(), field.value().get<double>() / (length ? 2 : 1), 0.01)
            << field.key();
    }
    EXPECT_EQ(halved.json()["width"], 160);
    EXPECT_EQ(regionsOf(halved).size(), 1U);

    const nlohmann::json squeezed = Harness("toydetect ! videoscale ! capsfilter caps=video/x-raw,width=160,height=240")
                                        .process(input)
                                        .json()["cats"][0]["head"];
    EXPECT_NEAR(squeezed["radius_x"].get<double>(), squeezed["radius"].get<double>() / 2, 0.01);
}

TEST(Detect, SearchesOnlyWhatACropMetaShows) {
    Frame input = Frame::of(toyFrame({640, 240}, {kHead, {{500, 100}, 30}}));
    GstVideoCropMeta* crop = gst_buffer_add_video_crop_meta(input.buffer.get());
    crop->x = 340;
    crop->y = 20;
    crop->width = 300;
    crop->height = 220;
    const Frame output = Harness("toydetect").process(input);
    EXPECT_THAT(output.cats(), ElementsAre(hasHead({{160, 80}, 30})));
    EXPECT_EQ(output.json()["width"], 300);
}

TEST(Detect, RowsThatOnlyTheVideoMetaCountsArePadding) {
    Frame input = Frame::of(oneCat({320, 256}));
    gst_buffer_add_video_meta(input.buffer.get(), GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_I420, 320, 256);
    gst_video_info_set_format(&input.info, GST_VIDEO_FORMAT_I420, 320, 248);
    const Frame output = Harness("toydetect").process(input);
    EXPECT_EQ(output.json()["height"], 248);
    EXPECT_THAT(output.cats(), ElementsAre(hasHead(kHead)));
}

TEST(Detect, EachElementHasADebugCategory) {
    const Harness harness("toydetect ! fctflog ! fctfoverlay");
    std::vector<std::string> names;
    g_autoptr(GSList) categories = gst_debug_get_all_categories();
    for (const GSList* item = categories; item != nullptr; item = item->next) {
        names.emplace_back(gst_debug_category_get_name(static_cast<GstDebugCategory*>(item->data)));
    }
    EXPECT_THAT(names, testing::IsSupersetOf({"fctfdetect", "fctflog", "fctfoverlay"}));
}

TEST(Detect, PropertiesReachTheSearch) {
    for (const std::string setting : {"threshold=1", "min-radius=150", "max-radius=15"}) {
        EXPECT_THAT(Harness("toydetect " + setting).process(Frame::of(oneCat())).cats(), IsEmpty()) << setting;
    }
    EXPECT_EQ(Harness("toydetect threads=1").process(Frame::of(oneCat())).cats().size(), 1U);
}

TEST(Detect, TakesFramesDownToOnePixel) {
    Harness harness("toydetect ! fctfoverlay");
    for (const int side : {1, 2, 3, 17, 33}) {
        EXPECT_THAT(harness.process(Frame::of(toyFrame({side, side}, {}))).cats(), IsEmpty());
    }
}

TEST(Detect, ABadModelFailsTheStateChangeWithOneErrorThatNamesIt) {
    const TempFolder folder;
    std::string bytes = readFile(FCTF_MODEL, 1 << 24);
    writeFile(folder / "cut.fctf", bytes.substr(0, 1000));
    bytes[8] = 99;
    writeFile(folder / "newer.fctf", bytes);
    gst_init(nullptr, nullptr);
    for (const char* name : {"missing.fctf", "cut.fctf", "newer.fctf"}) {
        const std::string path = folder / name;
        const Owned<GstElement> pipeline(
            gst_parse_launch(("videotestsrc ! fctfdetect model=" + path + " ! fakesink").c_str(), nullptr));
        EXPECT_EQ(gst_element_set_state(pipeline.get(), GST_STATE_PAUSED), GST_STATE_CHANGE_FAILURE);
        const Owned<GstBus> bus(gst_element_get_bus(pipeline.get()));
        EXPECT_THAT(textOf(Owned<GstMessage>(gst_bus_pop_filtered(bus.get(), GST_MESSAGE_ERROR))),
                    HasSubstr(path + ": "));
        EXPECT_EQ(textOf(Owned<GstMessage>(gst_bus_pop_filtered(bus.get(), GST_MESSAGE_ERROR))), "");
        gst_element_set_state(pipeline.get(), GST_STATE_NULL);
    }
}

} // namespace
} // namespace fctf::test
