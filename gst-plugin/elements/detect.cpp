// fctfdetect finds and follows cats, and attaches their poses. It never changes or copies the frame.
//
//   gst-launch-1.0 -q filesrc location=cats.mp4 ! decodebin ! fctfdetect ! fctflog mode=events ! fakesink

#include "elements/detect.h"

#include <deque>
#include <utility>

#include <fctf/error.h>

#include "meta/analytics.h"
#include "meta/event_ledger.h"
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

class Detect : public Element {
public:
    Detect(GstBaseTransform* base, Properties& properties) try
        : Element(base, properties), settings_(properties.now()), stream_(settings_.model, settings_.options) {
    } catch (const Error& error) {
        throw Failure(GST_RESOURCE_ERROR_SETTINGS, error.what());
    }

    void setCaps(GstCaps* caps) override { info_ = videoInfoOf(caps); }
    void onAllocation(GstQuery* query) override { refuseCropMeta(query); }

    // This element's poses replace those of a detector before it, and so must its events.
    [[nodiscard]] bool consumes(GstEvent* event) const override { return reportAnnouncedBy(event).has_value(); }

    void onEvent(GstEvent* event) override {
        tag_.onEvent(event);
        if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP || GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START) {
            stream_.restart();
            live_.reset();
            flushed_ = flushed_ || GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP;
        } else if (GST_EVENT_TYPE(event) == GST_EVENT_EOS) {
            announce(finish());
        }
    }

    void stop() override { finish(); }

    void process(GstBuffer* buffer) override {
        if (const Settings wanted = properties_.now(); wanted != settings_.values) {
            reconfigure(wanted);
        }
        const FrameReport report = stream_.process(describe(MappedFrame(info_, buffer, GST_MAP_READ), buffer));
        attachPoseMeta(buffer, report);
        attachRegions(buffer, report);
        analytics_.attach(buffer, report);
        announce(report);
        post(report, GST_BUFFER_PTS(buffer), GST_BUFFER_DURATION(buffer));
        end_ = GST_BUFFER_PTS(buffer);
        end_ += GST_CLOCK_TIME_IS_VALID(end_) && GST_BUFFER_DURATION_IS_VALID(buffer) ? GST_BUFFER_DURATION(buffer) : 0;
    }

private:
    // A slip in a new setting should not stop a camera that has run for months.
    void reconfigure(const Settings& wanted) try {
        DetectSettings next(wanted, &settings_);
        stream_.configure(next.model, next.options);
        settings_ = std::move(next);
    } catch (const Error& error) {
        properties_.undo(wanted, settings_.values);
        warn(std::string(error.what()) + "; the change is undone");
    }

    VideoFrame describe(const MappedFrame& mapped, GstBuffer* buffer) {
        VideoFrame frame{.image = mapped.view(),
                         .orientation = tag_.orientation(settings_.values.value("orientation", g_value_get_enum)),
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

    void announce(const FrameReport& report) {
        if (std::exchange(flushed_, false)) {
            for (const FrameReport& earlier : announced_) {
                gst_pad_push_event(base_->srcpad, announcementOf(earlier));
            }
        }
        if (!report.events.empty()) {
            gst_pad_push_event(base_->srcpad, announcementOf(announced_.emplace_back(report)));
            if (announced_.size() > kReportsRepeated) {
                announced_.pop_front();
            }
        }
    }

    void post(const FrameReport& report, GstClockTime timestamp, GstClockTime duration) {
        if ((!report.cats.empty() || !report.events.empty()) && settings_.values.flag("post-messages")) {
            gst_element_post_message(GST_ELEMENT(base_),
                                     messageOf(GST_ELEMENT(base_), report, base_->segment, timestamp, duration));
        }
    }

    DetectSettings settings_;
    Stream stream_;
    GstVideoInfo info_{};
    OrientationTag tag_;
    std::optional<bool> live_;
    AnalyticsWriter analytics_;
    std::deque<FrameReport> announced_;
    bool flushed_ = false;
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
