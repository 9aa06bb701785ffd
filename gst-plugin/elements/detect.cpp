// fctfdetect finds and follows cats, and attaches their poses. It never changes or copies the frame.
//
//   gst-launch-1.0 -q filesrc location=cats.mp4 ! decodebin ! fctfdetect ! fctflog mode=events ! fakesink

#include "elements/detect.h"

#include <fctf/error.h>

#include "meta/analytics.h"
#include "meta/messages.h"
#include "meta/pose_meta.h"
#include "meta/regions.h"
#include "settings/detect_settings.h"
#include "video/frame.h"
#include "video/orientation.h"

namespace fctf::gst {
namespace {

double seconds(GstClockTime time) {
    return static_cast<double>(time) / GST_SECOND;
}

Stream streamFor(Properties& properties) try {
    properties.takeChange();
    return Stream(modelOf(properties), optionsOf(properties));
} catch (const Error& error) {
    throw Failure(GST_RESOURCE_ERROR_SETTINGS, error.what());
}

class Detect : public Element {
public:
    Detect(GstBaseTransform* base, Properties& properties)
        : Element(base, properties), stream_(streamFor(properties)) {}

    void setCaps(GstCaps* caps) override { info_ = videoInfoOf(caps); }
    void onAllocation(GstQuery* query) override { refuseCropMeta(query); }

    void onEvent(GstEvent* event) override {
        tag_.onEvent(event);
        if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP || GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START) {
            stream_.restart();
            live_.reset();
        } else if (GST_EVENT_TYPE(event) == GST_EVENT_EOS) {
            if (const FrameReport report = finish(); !report.events.empty()) {
                gst_pad_push_event(base_->srcpad, closingEventOf(report));
            }
        }
    }

    void stop() override { finish(); }

    void process(GstBuffer* buffer) override {
        if (properties_.takeChange()) {
            reconfigure();
        }
        const FrameReport report = stream_.process(describe(MappedFrame(info_, buffer, GST_MAP_READ), buffer));
        attachPoseMeta(buffer, report);
        attachRegions(buffer, report);
        analytics_.attach(buffer, report);
        post(report, GST_BUFFER_PTS(buffer), GST_BUFFER_DURATION(buffer));
        end_ = GST_BUFFER_PTS(buffer);
        end_ += GST_CLOCK_TIME_IS_VALID(end_) && GST_BUFFER_DURATION_IS_VALID(buffer) ? GST_BUFFER_DURATION(buffer) : 0;
    }

private:
    // A slip in a new setting should not stop a camera that has run for months.
    void reconfigure() try {
        stream_.configure(modelOf(properties_), optionsOf(properties_));
    } catch (const Error& error) {
        warn(std::string(error.what()) + "; the earlier settings stay in use");
    }

    VideoFrame describe(const MappedFrame& mapped, GstBuffer* buffer) {
        VideoFrame frame{.image = mapped.view(),
                         .orientation = tag_.orientation(properties_.value("orientation", g_value_get_enum)),
                         .pixelAspect = static_cast<double>(info_.par_n) / info_.par_d,
                         .interlaced = mapped.interlaced(),
                         .live = isLive()};
        if (base_->segment.format == GST_FORMAT_TIME) {
            const GstClockTime time =
                gst_segment_to_stream_time(&base_->segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer));
            frame.pts = GST_CLOCK_TIME_IS_VALID(time) ? std::optional(seconds(time)) : std::nullopt;
        }
        if (GST_BUFFER_DURATION_IS_VALID(buffer) && GST_BUFFER_DURATION(buffer) > 0) {
            frame.duration = seconds(GST_BUFFER_DURATION(buffer));
        } else if (info_.fps_n > 0) {
            frame.duration = static_cast<double>(info_.fps_d) / info_.fps_n;
        }
        return frame;
    }

    // Upstream may not be able to say yet; then it is asked again with the next frame.
    bool isLive() {
        if (!live_) {
            GstQuery* query = gst_query_new_latency();
            if (gst_pad_peer_query(base_->sinkpad, query) != FALSE) {
                gboolean live = FALSE;
                gst_query_parse_latency(query, &live, nullptr, nullptr);
                live_ = live != FALSE;
            }
            gst_query_unref(query);
        }
        return live_.value_or(false);
    }

    FrameReport finish() {
        FrameReport report = stream_.finish();
        post(report, end_, GST_CLOCK_TIME_NONE);
        return report;
    }

    void post(const FrameReport& report, GstClockTime timestamp, GstClockTime duration) {
        if ((!report.cats.empty() || !report.events.empty()) && properties_.flag("post-messages")) {
            gst_element_post_message(GST_ELEMENT(base_),
                                     messageOf(GST_ELEMENT(base_), report, base_->segment, timestamp, duration));
        }
    }

    Stream stream_;
    GstVideoInfo info_{};
    OrientationTag tag_;
    std::optional<bool> live_;
    AnalyticsWriter analytics_;
    /// Of the last frame.
    GstClockTime end_ = GST_CLOCK_TIME_NONE;
};

} // namespace

const ElementClass& detectClass() {
    static const auto* const kClass = new ElementClass{
        .name = "fctfdetect",
        .typeName = "GstFctfDetect",
        .longName = "Cat detector",
        .classification = "Filter/Analyzer/Video",
        .description = "Finds and follows cats, and attaches the places of their heads and bellies",
        .sinkCaps = supportedCaps(),
        .sourceCaps = supportedCaps(),
        .properties = detectProperties(),
        .liveLatency = static_cast<GstClockTime>(std::chrono::nanoseconds(kLiveWait).count()),
        .start = startElement<Detect>,
    };
    return *kClass;
}

} // namespace fctf::gst
