#include "support/harness.h"

#include "support/toy_cats.h"

namespace fctf::test {
namespace {

GstVideoInfo infoFor(const std::string& format, cv::Size size) {
    gst_init(nullptr, nullptr);
    GstVideoInfo info;
    gst_video_info_set_format(&info, gst_video_format_from_string(format.c_str()), size.width, size.height);
    return info;
}

Frame blank(const GstVideoInfo& info) {
    Frame frame{info, Owned<GstBuffer>(gst_buffer_new_allocate(nullptr, info.size, nullptr))};
    gst_buffer_memset(frame.buffer.get(), 0, 0, info.size);
    return frame;
}

class Mapping {
public:
    Mapping(const Frame& frame, GstMapFlags access) {
        CV_Assert(gst_video_frame_map(&video, &frame.info, frame.buffer.get(), access));
    }
    Mapping(const Mapping&) = delete;
    Mapping& operator=(const Mapping&) = delete;
    ~Mapping() { gst_video_frame_unmap(&video); }

    [[nodiscard]] cv::Mat bgr() const {
        return {video.info.height, video.info.width, CV_8UC3, video.data[0],
                static_cast<std::size_t>(video.info.stride[0])};
    }

    GstVideoFrame video{};
};

} // namespace

Frame Frame::of(const cv::Mat& bgr, const std::string& format, const char* colorimetry) {
    const Frame source = blank(infoFor("BGR", bgr.size()));
    bgr.copyTo(Mapping(source, GST_MAP_WRITE).bgr());
    GstVideoInfo info = infoFor(format, bgr.size());
    if (colorimetry != nullptr) {
        gst_video_colorimetry_from_string(&info.colorimetry, colorimetry);
    }
    return source.converted(info);
}

Frame Frame::converted(const GstVideoInfo& to) const {
    Frame result = blank(to);
    const Mapping in(*this, GST_MAP_READ);
    Mapping out(result, GST_MAP_WRITE);
    GstVideoConverter* converter = gst_video_converter_new(&info, &to, nullptr);
    gst_video_converter_frame(converter, &in.video, &out.video);
    gst_video_converter_free(converter);
    return result;
}

cv::Mat Frame::bgr() const {
    return Mapping(converted(infoFor("BGR", {info.width, info.height})), GST_MAP_READ).bgr().clone();
}

nlohmann::json Frame::json() const {
    GstCustomMeta* meta = gst_buffer_get_custom_meta(buffer.get(), "FctfPoseMeta");
    return meta != nullptr
               ? nlohmann::json::parse(gst_structure_get_string(gst_custom_meta_get_structure(meta), "json"))
               : nlohmann::json();
}

std::vector<Cat> Frame::cats() const {
    std::vector<Cat> cats;
    const nlohmann::json report = json();
    for (const nlohmann::json& cat : report.at("cats")) {
        cats.push_back({{{cat["head"]["x"], cat["head"]["y"]}, cat["head"]["radius"]},
                        {cat["belly"]["x"], cat["belly"]["y"]},
                        cat["score"],
                        cat.value("id", 0),
                        cat.contains("tilt") ? std::optional<double>(cat["tilt"]) : std::nullopt,
                        {cat["body"]["left"], cat["body"]["top"], cat["body"]["right"], cat["body"]["bottom"]},
                        cat["head"]["seen"],
                        cat.value("entered", false)});
    }
    return cats;
}

Harness::Harness(const std::string& description) {
    gst_init(nullptr, nullptr);
    bus_.reset(gst_bus_new());
    constexpr std::string_view kToy = "toydetect";
    std::string launch = description;
    if (const std::size_t at = launch.find(kToy); at != std::string::npos) {
        launch.replace(at, kToy.size(), "fctfdetect model=\"" + kToyModelFile + '"');
    }
    harness_.reset(gst_harness_new_parse(launch.c_str()));
    gst_harness_set_live(get(), FALSE);
    gst_element_set_bus(harness_->element, bus_.get());
    gst_video_info_init(&info_);
}

GstFlowReturn Harness::push(const Frame& frame) {
    if (gst_video_info_is_equal(&frame.info, &info_) == FALSE) {
        if (info_.width == 0) {
            gst_harness_set_src_caps(get(), gst_video_info_to_caps(&frame.info));
        } else {
            gst_harness_push_event(get(),
                                   gst_event_new_caps(Owned<GstCaps>(gst_video_info_to_caps(&frame.info)).get()));
        }
        info_ = frame.info;
    }
    GstBuffer* buffer = gst_buffer_copy(frame.buffer.get());
    GST_BUFFER_PTS(buffer) = time;
    GST_BUFFER_DURATION(buffer) = frameDuration;
    time += GST_CLOCK_TIME_IS_VALID(time) ? frameDuration : 0;
    return gst_harness_push(get(), buffer);
}

Frame Harness::pull() {
    Frame frame{{}, Owned<GstBuffer>(gst_harness_pull(get()))};
    CV_Assert(frame.buffer);
    gst_video_info_from_caps(&frame.info, Owned<GstCaps>(gst_pad_get_current_caps(harness_->sinkpad)).get());
    return frame;
}

Frame Harness::process(const Frame& frame) {
    CV_Assert(push(frame) == GST_FLOW_OK);
    return pull();
}

void Harness::set(const char* factory, const char* property, const std::string& value) {
    const Owned<GstElement> element(gst_harness_find_element(get(), factory));
    gst_util_set_object_arg(G_OBJECT(element.get()), property, value.c_str());
}

Owned<GstMessage> Harness::message(GstMessageType types) {
    return Owned<GstMessage>(gst_bus_pop_filtered(bus_.get(), types));
}

void Harness::seek(GstClockTime to) {
    send(gst_event_new_flush_start());
    send(gst_event_new_flush_stop(TRUE));
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    segment.time = to;
    send(gst_event_new_segment(&segment));
    time = 0;
}

std::vector<std::string> Harness::takeEvents() {
    std::vector<std::string> events;
    while (const Owned<GstMessage> posted = message(GST_MESSAGE_ELEMENT)) {
        const auto report =
            nlohmann::json::parse(gst_structure_get_string(gst_message_get_structure(posted.get()), "json"));
        for (const nlohmann::json& event : report["events"]) {
            events.push_back(event["type"].get<std::string>() + " " + event["id"].dump());
        }
    }
    return events;
}

std::string textOf(const Owned<GstMessage>& message) {
    if (!message) {
        return {};
    }
    GError* error = nullptr;
    (GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_ERROR ? gst_message_parse_error
                                                          : gst_message_parse_warning)(message.get(), &error, nullptr);
    std::string text = error->message;
    g_error_free(error);
    return text;
}

std::vector<std::string> formatsOf(const char* factory) {
    const Harness harness(factory);
    const Owned<GstCaps> caps(gst_pad_peer_query_caps(harness.get()->srcpad, nullptr));
    const GValue* list = gst_structure_get_value(gst_caps_get_structure(caps.get(), 0), "format");
    std::vector<std::string> formats;
    formats.reserve(gst_value_list_get_size(list));
    for (guint i = 0; i < gst_value_list_get_size(list); ++i) {
        formats.emplace_back(g_value_get_string(gst_value_list_get_value(list, i)));
    }
    return formats;
}

} // namespace fctf::test
