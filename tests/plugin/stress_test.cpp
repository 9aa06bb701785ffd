// Whole pipelines with threads of their own. The sanitizers see the leaks and races; any GLib warning is fatal.

#include <atomic>
#include <thread>

#include <gst/base/gstbasetransform.h>

#include <fctf/gstmeta.h>

#include "support/checks.h"
#include "support/harness.h"
#include "support/pictures.h"
#include "support/toy_cats.h"

namespace fctf::test {
namespace {

constexpr GstClockTime kPatience = 60 * GST_SECOND;
constexpr Circle kHead{{60, 35}, 20};

Owned<GstBuffer> showCat(GstPad* pad, GstBuffer* stamped) {
    GstVideoInfo info;
    gst_video_info_from_caps(&info, Owned<GstCaps>(gst_pad_get_current_caps(pad)).get());

    const cv::Mat picture = toyFrame({info.width, info.height}, {kHead});
    Owned<GstBuffer> buffer = Frame::of(picture, GST_VIDEO_INFO_NAME(&info)).buffer;
    gst_buffer_copy_into(buffer.get(), stamped, GST_BUFFER_COPY_TIMESTAMPS, 0, 0);
    return buffer;
}

/// A seekable source that shows a cat, and all three elements, on two threads.
class Pipeline {
public:
    explicit Pipeline(const std::string& source) {
        gst_init(nullptr, nullptr);
        const std::string description =
            "videotestsrc pattern=black " + source +
            " ! capsfilter name=caps caps-change-mode=delayed "
            "caps=video/x-raw,format=I420,width=160,height=120,framerate=500/1 ! "
            "fctfdetect name=detect model=" +
            kToyModelFile +
            " ! queue max-size-buffers=2 ! fctflog name=log location=/dev/null ! fctfoverlay name=overlay ! "
            "fakesink name=sink sync=false";
        pipeline_.reset(GST_ELEMENT(gst_object_ref_sink(gst_parse_launch(description.c_str(), nullptr))));
        bus_.reset(gst_element_get_bus(pipeline_.get()));
        probe("detect", [](GstPad* pad, GstPadProbeInfo* info, gpointer) {
            info->data = showCat(pad, Owned<GstBuffer>(gst_pad_probe_info_get_buffer(info)).get()).release();
            return GST_PAD_PROBE_OK;
        });
        probe("sink", [](GstPad*, GstPadProbeInfo* info, gpointer self) {
            const GstStructure* report = fctf_gst_buffer_report(gst_pad_probe_info_get_buffer(info));
            static_cast<Pipeline*>(self)->framesWithCats += fctf_gst_item(report, "cats", 0) != nullptr ? 1 : 0;
            return GST_PAD_PROBE_OK;
        });
    }
    Pipeline(const Pipeline&) = delete;
    Pipeline& operator=(const Pipeline&) = delete;
    ~Pipeline() { go(GST_STATE_NULL); }

    [[nodiscard]] GstElement* get() const { return pipeline_.get(); }
    [[nodiscard]] Owned<GstElement> operator[](const char* name) const {
        return Owned<GstElement>(gst_bin_get_by_name(GST_BIN(get()), name));
    }
    void go(GstState state) const { EXPECT_NE(gst_element_set_state(get(), state), GST_STATE_CHANGE_FAILURE); }
    void set(const char* element, const char* property, const std::string& value) const {
        gst_util_set_object_arg(G_OBJECT((*this)[element].get()), property, value.c_str());
    }
    [[nodiscard]] Owned<GstMessage> next(int types, GstClockTime wait = kPatience) const {
        return Owned<GstMessage>(gst_bus_timed_pop_filtered(bus_.get(), wait, static_cast<GstMessageType>(types)));
    }

    /// Whether another frame with a cat reaches the sink.
    [[nodiscard]] bool awaitCat() const {
        const int before = framesWithCats;
        for (GstClockTime waited = 0; framesWithCats == before && waited < kPatience; waited += GST_MSECOND) {
            EXPECT_EQ(textOf(next(GST_MESSAGE_ERROR, GST_MSECOND)), "");
        }
        return framesWithCats > before;
    }

    std::atomic<int> framesWithCats = 0;

private:
    void probe(const char* element, GstPadProbeCallback callback) {
        gst_pad_add_probe(GST_PAD((*this)[element]->sinkpads->data), GST_PAD_PROBE_TYPE_BUFFER, callback, this,
                          nullptr);
    }

    Owned<GstBus> bus_;
    Owned<GstElement> pipeline_;
};

std::ptrdiff_t entriesIn(const char* folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
}

TEST(Stress, AThousandStartsAndStopsLeaveNothingBehind) {
    const Pipeline file("");
    const Pipeline camera("is-live=true");
    const auto cycles = [&](int count) {
        for (int cycle = 0; cycle < count; ++cycle) {
            const Pipeline& pipeline = cycle % 2 == 0 ? file : camera;
            pipeline.go(GST_STATE_PLAYING);
            // The others stop while they are still starting.
            ASSERT_TRUE(cycle % 3 == 0 || pipeline.awaitCat()) << cycle;
            pipeline.go(cycle % 5 == 0 ? GST_STATE_READY : GST_STATE_NULL);
        }
    };
    cycles(60);
    const std::size_t bytes = bytesInUse();
    const std::ptrdiff_t files = entriesIn("/proc/self/fd");
    const std::ptrdiff_t threads = entriesIn("/proc/self/task");
    cycles(1000);
    // GLib's pool of threads comes and goes, each with its working memory.
    EXPECT_LT(bytesInUse(), bytes + 4'000'000);
    EXPECT_LT(entriesIn("/proc/self/task"), threads + 10);
    EXPECT_EQ(entriesIn("/proc/self/fd"), files);
    RecordProperty("bytes", cv::format("%zu to %zu", bytes, bytesInUse()));
}

TEST(Stress, AnAllocationQueryMayComeAfterTheStop) {
    for (const char* name : {"fctfdetect", "fctflog", "fctfoverlay"}) {
        Harness harness(name);
        harness.process(Frame::of(toyFrame({32, 32}, {})));
        const Owned<GstElement> element(gst_harness_find_element(harness.get(), name));
        auto* transform = GST_BASE_TRANSFORM(element.get());
        const Owned<GstCaps> caps(gst_pad_get_current_caps(transform->sinkpad));
        gst_element_set_state(element.get(), GST_STATE_READY);
        GstQuery* query = gst_query_new_allocation(caps.get(), FALSE);
        GST_BASE_TRANSFORM_GET_CLASS(transform)->propose_allocation(transform, query, query);
        gst_query_unref(query);
        EXPECT_FALSE(GST_BASE_TRANSFORM_GET_CLASS(transform)->set_caps(transform, caps.get(), caps.get())) << name;
    }
}

void changeAProperty(const Pipeline& pipeline, Random& random) {
    const std::vector<std::tuple<const char*, const char*, std::vector<std::string>>> choices{
        {"detect", "model", {kToyModelFile, "", "gone.fctf"}},
        {"detect", "threshold", {"0", "0.5", "1"}},
        {"detect", "min-radius", {"0", "8", "2"}},
        {"detect", "threads", {"0", "1", "2"}},
        {"detect", "interval", {"1", "3"}},
        {"detect", "track", {"true", "false"}},
        {"detect", "motion-gate", {"true", "false"}},
        {"detect", "region", {"", "10,10,100,80", "nonsense"}},
        {"detect", "orientation", {"auto", "90r", "horiz"}},
        {"detect", "source", {"", "flap"}},
        {"detect", "leave-after", {"0", "0.01"}},
        {"log", "mode", {"frames", "events"}},
        {"overlay", "line-width", {"0", "9"}},
        {"overlay", "draw-labels", {"true", "false"}}};
    const auto& [element, property, values] = random.among(choices);
    pipeline.set(element, property, random.among(values));
}

void changeTheCaps(const Pipeline& pipeline, Random& random) {
    const char* format = random.among(std::array{"I420", "YUY2", "RGB", "GRAY8", "P010_10LE"});
    const cv::Size size = random.among(std::array<cv::Size, 3>{{{160, 120}, {402, 330}, {128, 200}}});
    pipeline.set(
        "caps", "caps",
        cv::format("video/x-raw,format=%s,width=%d,height=%d,framerate=500/1", format, size.width, size.height));
}

void seek(const Pipeline& pipeline, Random& random) {
    gst_element_seek_simple(pipeline.get(), GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, random.below(100) * GST_SECOND);
}

TEST(Stress, PropertiesSeeksAndCapsChangeFromOtherThreads) {
    for (const bool live : {false, true}) {
        const Pipeline pipeline(live ? "is-live=true" : "");
        pipeline.go(GST_STATE_PLAYING);
        ASSERT_TRUE(pipeline.awaitCat());
        std::vector<std::jthread> threads;
        for (const auto change : {changeAProperty, changeAProperty, changeTheCaps, live ? changeAProperty : seek}) {
            threads.emplace_back([&pipeline, change, seed = threads.size()] {
                Random random(Seed(seed) / 0);
                for (int i = 0; i < 300; ++i) {
                    change(pipeline, random);
                    std::this_thread::sleep_for(std::chrono::microseconds(random.below(8000)));
                }
            });
        }
        threads.clear();
        g_object_set(pipeline["detect"].get(), "model", kToyModelFile.c_str(), "threshold", 0.5, "min-radius", 0.0,
                     "region", "", "orientation", GST_VIDEO_ORIENTATION_AUTO, nullptr);
        EXPECT_TRUE(pipeline.awaitCat()) << "live: " << live;
    }
}

TEST(Stress, ABufferAndAMessageOutliveTheirPipeline) {
    Owned<GstBuffer> buffer;
    Owned<GstMessage> message;
    {
        const Pipeline pipeline("num-buffers=9");
        pipeline.go(GST_STATE_PLAYING);
        message = pipeline.next(GST_MESSAGE_ELEMENT);
        ASSERT_TRUE(pipeline.next(GST_MESSAGE_EOS));
        GstSample* sample = nullptr;
        g_object_get(pipeline["sink"].get(), "last-sample", &sample, nullptr);
        buffer.reset(gst_buffer_ref(gst_sample_get_buffer(sample)));
        gst_sample_unref(sample);
    }
    const Owned<GstBuffer> copy(gst_buffer_copy_deep(buffer.get()));
    buffer.reset();
    for (const GstStructure* report : {fctf_gst_buffer_report(copy.get()), fctf_gst_message_report(message.get())}) {
        fctf_cat cat{};
        ASSERT_TRUE(fctf_gst_cat(report, 0, &cat));
        EXPECT_THAT((Cat{{{cat.head_x, cat.head_y}, cat.head_radius}, {}}), hasHead(kHead));
        EXPECT_EQ(nlohmann::json::parse(fctf_gst_json(report))["cats"][0]["id"], cat.id);
        EXPECT_FALSE(fctf_gst_cat(report, 1, &cat));
    }
}

} // namespace
} // namespace fctf::test
