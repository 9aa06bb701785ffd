#include "input.h"

#include <utility>

#include <gst/app/gstappsink.h>
#include <gst/video/video.h>

namespace fctf::video {
namespace {

using namespace std::chrono_literals;

// A reader that is this far behind a camera has stopped.
constexpr std::size_t kMostPackets = 2000;

std::string descriptionOf(Source::Kind kind) {
    const std::string frames = " videoconvert name=entry ! video/x-raw,format={I420,YV12,NV12,Y42B,Y444,YUY2,GRAY8} ! "
                               "appsink name=frames enable-last-sample=false max-buffers=4 ";
    switch (kind) {
    case Source::Kind::File:
        return "filesrc name=source ! decodebin name=decoder" + frames;
    case Source::Kind::Device:
        // Without these caps, GStreamer 1.26 chooses DMA_DRM, whose pixels cannot be read.
        return R"(v4l2src name=source ! capsfilter caps="image/jpeg;video/x-h264;video/x-raw" ! decodebin name=decoder)" +
               frames + "drop=true";
    default:
        return "uridecodebin name=decoder" + frames + "drop=true";
    }
}

std::string_view typeOf(const GstCaps* caps) {
    return caps != nullptr && gst_caps_get_size(caps) > 0 ? gst_structure_get_name(gst_caps_get_structure(caps, 0))
                                                          : "";
}

// AAC goes into a clip as it is.
gboolean needsDecoding(GstElement*, GstPad*, GstCaps* caps, gpointer) {
    const auto aac = adopt(gst_caps_from_string("audio/mpeg,mpegversion={2,4},stream-format={raw,adts},framed=true"));
    return static_cast<gboolean>(gst_caps_is_subset(caps, aac.get()) == FALSE);
}

template <typename Value> void setIfKnown(GstElement* element, const char* property, Value value) {
    if (g_object_class_find_property(G_OBJECT_GET_CLASS(element), property) != nullptr) {
        g_object_set(element, property, value, nullptr);
    }
}

double durationOf(GstBuffer* buffer) {
    const GstClockTime duration = GST_BUFFER_DURATION(buffer);
    return GST_CLOCK_TIME_IS_VALID(duration) && duration > 0 ? static_cast<double>(duration) / GST_SECOND : 1.0 / 30;
}

std::optional<double> unixTimeIn(const GstTagList* tags) {
    g_autoptr(GstDateTime) tagged = nullptr;
    if (gst_tag_list_get_date_time(tags, GST_TAG_DATE_TIME, &tagged) == FALSE ||
        gst_date_time_has_second(tagged) == FALSE) {
        return std::nullopt;
    }
    g_autoptr(GDateTime) time = gst_date_time_to_g_date_time(tagged);
    // Containers whose time was never set give their epoch: 1904, 1970 or 2001.
    return time != nullptr && g_date_time_get_year(time) > 2001 ? std::optional<double>(g_date_time_to_unix(time))
                                                                : std::nullopt;
}

} // namespace

Input::Input(Source source, int threads)
    : source_(std::move(source)), threads_(threads), pipeline_(descriptionOf(source_.kind)) {
    frames_ = pipeline_["frames"];
    // Waiting for a camera whose clock runs fast would delay its frames more each day.
    g_object_set(frames_, "sync", static_cast<gboolean>(source_.kind != Source::Kind::File && !source_.isPaced()),
                 nullptr);
    GstElement* decoder = pipeline_["decoder"];
    if (source_.kind == Source::Kind::Uri) {
        g_object_set(decoder, "uri", source_.location.c_str(), nullptr);
    } else {
        g_object_set(pipeline_["source"], source_.kind == Source::Kind::File ? "location" : "device",
                     source_.location.c_str(), nullptr);
    }
    const auto onElement = +[](GstBin*, GstBin*, GstElement* element, Input* self) { self->adjust(element); };
    const auto onPad = +[](GstElement*, GstPad* pad, Input* self) { self->pipeline_.guard([&] { self->link(pad); }); };
    const auto onLastPad = +[](GstElement*, Input* self) {
        self->pipeline_.guard([&] {
            if (!self->hasVideo_) {
                throw LastingError("it holds no video that GStreamer can decode");
            }
        });
    };
    g_signal_connect(pipeline_.get(), "deep-element-added", G_CALLBACK(onElement), this);
    g_signal_connect(decoder, "autoplug-continue", G_CALLBACK(needsDecoding), nullptr);
    g_signal_connect(decoder, "pad-added", G_CALLBACK(onPad), this);
    g_signal_connect(decoder, "no-more-pads", G_CALLBACK(onLastPad), this);
    g_autoptr(GstPad) last = gst_element_get_static_pad(frames_, "sink");
    const auto onProbe = [](GstPad*, GstPadProbeInfo* info, gpointer self) {
        return static_cast<Input*>(self)->observe(info);
    };
    gst_pad_add_probe(
        last, static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM | GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM),
        onProbe, this, nullptr);
    pipeline_.play();
}

void Input::adjust(GstElement* element) {
    GstElementFactory* factory = gst_element_get_factory(element);
    if (factory == nullptr) {
        return;
    }
    const std::string_view name = GST_OBJECT_NAME(factory);
    if (name == "rtspsrc") {
        // UDP loses packets, and with them the clips' pictures. An rtspu:// address still asks for it.
        gst_util_set_object_arg(G_OBJECT(element), "protocols", "tcp");
        g_object_set(element, "latency", 200U, "tcp-timeout", guint64{5} * G_USEC_PER_SEC, nullptr);
    } else if (name == "multipartdemux") {
        // Or the decoder would wait for megabytes, in case there is a second stream.
        g_object_set(element, "single-stream", TRUE, nullptr);
    } else if (name == "h264parse") {
        // A clip may start at any key frame.
        g_object_set(element, "config-interval", -1, nullptr);
    } else if (name == "jpegenc") {
        tap(element, "src", false);
    } else if (GST_IS_VIDEO_DECODER(element) && !hasDecoder_.exchange(true)) {
        setIfKnown(element, "max-threads", threads_);
        tap(element, "sink", false);
    }
    if (!source_.user.empty()) {
        setIfKnown(element, "user-id", source_.user.c_str());
        setIfKnown(element, "user-pw", source_.password.c_str());
    }
}

void Input::link(GstPad* pad) {
    const auto caps = adopt(gst_pad_has_current_caps(pad) != FALSE ? gst_pad_get_current_caps(pad)
                                                                   : gst_pad_query_caps(pad, nullptr));
    const std::string sink = "fakesink sync=false async=false enable-last-sample=false";
    if (typeOf(caps.get()).starts_with("video/") && !hasVideo_.exchange(true)) {
        g_autoptr(GstPad) entry = gst_element_get_static_pad(pipeline_["entry"], "sink");
        if (hasDecoder_) {
            gst_pad_link(pad, entry);
            return;
        }
        // The seconds before a visit would take too much memory as raw frames.
        pipeline_.attach(pad, "tee name=fork ! videoconvert ! jpegenc quality=90 ! " + sink);
        g_autoptr(GstPad) branch = gst_element_request_pad_simple(pipeline_["fork"], "src_%u");
        gst_pad_link_maybe_ghosting(branch, entry);
    } else if (typeOf(caps.get()).starts_with("audio/") && !hasSound_.exchange(true)) {
        pipeline_.attach(pad, sink + " name=sound");
        tap(pipeline_["sound"], "sink", true);
    } else {
        pipeline_.attach(pad, sink);
    }
}

void Input::tap(GstElement* element, const char* pad, bool isSound) {
    using Tap = std::pair<Input*, bool>;
    const auto onProbe = [](GstPad* probed, GstPadProbeInfo* info, gpointer data) {
        const auto [self, sound] = *static_cast<Tap*>(data);
        self->keep(probed, info, sound);
        return GST_PAD_PROBE_OK;
    };
    g_autoptr(GstPad) tapped = gst_element_get_static_pad(element, pad);
    gst_pad_add_probe(tapped, static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_FLUSH),
                      onProbe, new Tap(this, isSound), [](gpointer data) { delete static_cast<Tap*>(data); });
}

void Input::keep(GstPad* pad, GstPadProbeInfo* info, bool isSound) {
    const std::scoped_lock lock(mutex_);
    std::vector<Piece>& kept = isSound ? packets_.sound : packets_.video;
    const bool flushes = (info->type & GST_PAD_PROBE_TYPE_BUFFER) == 0;
    if (flushes || kept.size() >= (isSound ? 10 : 1) * kMostPackets) {
        kept.clear();
    }
    const auto event = adopt(gst_pad_get_sticky_event(pad, GST_EVENT_SEGMENT, 0));
    if (flushes || !event) {
        return;
    }
    GstBuffer* buffer = GST_PAD_PROBE_INFO_BUFFER(info);
    // An MJPEG camera's frames have only their arrival.
    if (source_.kind != Source::Kind::File && !GST_CLOCK_TIME_IS_VALID(GST_BUFFER_DTS_OR_PTS(buffer))) {
        info->data = buffer = gst_buffer_make_writable(buffer);
        GST_BUFFER_PTS(buffer) = gst_element_get_current_running_time(pipeline_.get());
    }
    const GstSegment* segment = nullptr;
    gst_event_parse_segment(event.get(), &segment);
    const std::optional<double> time = timeOf(buffer, segment);
    const auto caps = adopt(gst_pad_get_current_caps(pad));
    if (!caps || (isSound && !time)) {
        return;
    }
    // A device has only a few buffers, and wants them back.
    kept.push_back({adopt(buffer->pool != nullptr ? gst_buffer_copy_deep(buffer) : gst_buffer_copy(buffer)), caps,
                    time.value_or(packetsEnd_), durationOf(buffer)});
    packetsEnd_ = isSound ? packetsEnd_ : kept.back().time + kept.back().duration;
}

GstPadProbeReturn Input::observe(GstPadProbeInfo* info) {
    if ((info->type & GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM) != 0) {
        // This spares the decoder a copy of each frame.
        if (GstQuery* query = GST_PAD_PROBE_INFO_QUERY(info); GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION) {
            gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
            return GST_PAD_PROBE_HANDLED;
        }
    } else if (GstEvent* event = GST_PAD_PROBE_INFO_EVENT(info); GST_EVENT_TYPE(event) == GST_EVENT_TAG) {
        GstTagList* tags = nullptr;
        gst_event_parse_tag(event, &tags);
        if (GstVideoOrientationMethod turn{}; gst_video_orientation_from_tag(tags, &turn) != FALSE) {
            orientation_ = static_cast<Orientation>(turn);
        }
        const std::scoped_lock lock(mutex_);
        recordedAt_ = recordedAt_ ? recordedAt_ : unixTimeIn(tags);
    }
    return GST_PAD_PROBE_OK;
}

std::optional<double> Input::timeOf(GstBuffer* buffer, const GstSegment* segment) const {
    const GstClockTime stamp = GST_BUFFER_PTS_IS_VALID(buffer) ? GST_BUFFER_PTS(buffer) : GST_BUFFER_DTS(buffer);
    if (!GST_CLOCK_TIME_IS_VALID(stamp) || segment->format != GST_FORMAT_TIME) {
        return std::nullopt;
    }
    const auto convert =
        source_.kind == Source::Kind::File ? gst_segment_to_stream_time_full : gst_segment_to_running_time_full;
    guint64 size = 0;
    const int sign = convert(segment, GST_FORMAT_TIME, stamp, &size);
    return sign * static_cast<double>(size) / GST_SECOND;
}

std::optional<Frame> Input::next() {
    const auto sample = adopt(gst_app_sink_try_pull_sample(GST_APP_SINK(frames_), GST_SECOND / 10));
    if (!sample) {
        // The sound may end a moment after the video. A sink that has not started says that it has ended, too.
        const bool drained = gst_app_sink_is_eos(GST_APP_SINK(frames_)) != FALSE;
        ended_ = pipeline_.wait(drained ? 100ms : 0ms) && drained;
        return std::nullopt;
    }
    GstBuffer* buffer = gst_sample_get_buffer(sample.get());
    Frame frame{{adopt(gst_buffer_ref(buffer)), adopt(gst_caps_ref(gst_sample_get_caps(sample.get()))),
                 timeOf(buffer, gst_sample_get_segment(sample.get())).value_or(end_), durationOf(buffer)},
                orientation_};
    end_ = frame.time + frame.duration;
    return frame;
}

std::optional<Frame> Input::nextOfFile() {
    constexpr int kMostWaits = 600;
    for (int waits = 0; !ended_; ++waits) {
        if (std::optional<Frame> frame = next()) {
            hadFrame_ = true;
            return frame;
        }
        if (waits == kMostWaits) {
            throw Error("no frame could be read for a minute");
        }
    }
    if (!hadFrame_) {
        throw Error("it holds no frames");
    }
    return std::nullopt;
}

Packets Input::takePackets() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(packets_, {});
}

std::optional<double> Input::duration() const {
    gint64 length = 0;
    return gst_element_query_duration(frames_, GST_FORMAT_TIME, &length) != FALSE && length > 0
               ? std::optional(static_cast<double>(length) / GST_SECOND)
               : std::nullopt;
}

std::optional<double> Input::recordedAt() {
    const std::scoped_lock lock(mutex_);
    return recordedAt_;
}

void Input::seek(double time) {
    gst_element_seek_simple(
        frames_, GST_FORMAT_TIME,
        static_cast<GstSeekFlags>(GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_KEY_UNIT | GST_SEEK_FLAG_SNAP_BEFORE),
        static_cast<gint64>(time * GST_SECOND));
}

} // namespace fctf::video
