// fctfdetect finds and follows cats, and attaches their poses. It never changes or copies the frame.
//
//   gst-launch-1.0 -q filesrc location=cats.mp4 ! decodebin ! fctfdetect ! fctflog mode=events ! fakesink

#include <algorithm>
#include <utility>

#include <fctf/error.h>
#include <fctf/gstmeta.h>
#include <fctf/json.h>

#include "detect_settings.h"
#include "event_feed.h"
#include "pose_meta.h"
#include "report_structure.h"
#include "standard_metas.h"
#include "video.h"

namespace fctf::gst {
namespace {

static_assert(static_cast<int>(Orientation::Clockwise) == GST_VIDEO_ORIENTATION_90R &&
                  static_cast<int>(Orientation::Transverse) == GST_VIDEO_ORIENTATION_UR_LL,
              "the two enumerations are in the same order");

/// Posts the element message `fctf`: the report, and the time fields that facedetect's message has.
class Messenger {
public:
    explicit Messenger(GstBaseTransform* base) : base_(base) {}

    /// A report without events is left out while too many wait unread.
    void post(const FrameReport& report, GstClockTime timestamp, GstClockTime duration) {
        if (report.events.empty() && (report.cats.empty() || isUnread())) {
            return;
        }
        GstStructure* fields = gst_structure_new_empty(FCTF_GST_MESSAGE_NAME);
        writeReport(report, fields);
        const auto converted = [&](auto convert) {
            return base_->segment.format == GST_FORMAT_TIME ? convert(&base_->segment, GST_FORMAT_TIME, timestamp)
                                                            : GST_CLOCK_TIME_NONE;
        };
        for (const auto& [field, time] : {std::pair{"timestamp", timestamp},
                                          {"stream-time", converted(gst_segment_to_stream_time)},
                                          {"running-time", converted(gst_segment_to_running_time)},
                                          {"duration", duration}}) {
            gst_structure_set(fields, field, G_TYPE_UINT64, time, nullptr);
        }
        GstMessage* message = gst_message_new_element(GST_OBJECT(base_), fields);
        if (report.events.empty()) {
            gst_mini_object_set_qdata(GST_MINI_OBJECT(message), g_quark_from_static_string("fctf-token"),
                                      new Token(token_), [](gpointer token) { delete static_cast<Token*>(token); });
        }
        gst_element_post_message(GST_ELEMENT(base_), message);
    }

private:
    using Token = std::shared_ptr<char>;

    // About 1.5 MB.
    static constexpr long kMostUnread = 512;

    bool isUnread() {
        // An application may keep what it has read. If the bus is empty, it has read all.
        const Owned<GstBus> bus(gst_element_get_bus(pipelineOf(GST_ELEMENT(base_)).get()));
        if (!bus || gst_bus_have_pending(bus.get()) == FALSE) {
            token_ = std::make_shared<char>();
        }
        return token_.use_count() > kMostUnread;
    }

    GstBaseTransform* base_;
    /// Each message without events holds a copy until it is freed.
    Token token_ = std::make_shared<char>();
};

std::string utcNow() {
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    const std::string microseconds = Owned<gchar>(g_date_time_format(now, "%FT%T.%f")).get();
    return microseconds.substr(0, microseconds.size() - 3) + 'Z';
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
    [[nodiscard]] bool consumes(GstQuery* query) const override { return feed_->answer(query); }

    void onEvent(GstEvent* event) override {
        const GstEventType type = GST_EVENT_TYPE(event);
        if (type == GST_EVENT_TAG) {
            GstTagList* tags = nullptr;
            gst_event_parse_tag(event, &tags);
            if (gst_video_orientation_from_tag(tags, &tagged_) != FALSE && isTurnedAlready(base_->sinkpad, tagged_)) {
                tagged_ = GST_VIDEO_ORIENTATION_IDENTITY;
            }
        } else if (type == GST_EVENT_EOS) {
            tell(stream_.finish(), end_, GST_CLOCK_TIME_NONE);
        } else if (type == GST_EVENT_FLUSH_STOP) {
            restart(true);
        } else if (type == GST_EVENT_STREAM_START) {
            restart(false);
            tagged_ = GST_VIDEO_ORIENTATION_IDENTITY;
        }
    }

    void stop() override { tell(stream_.finish(), end_, GST_CLOCK_TIME_NONE); }

    void process(GstBuffer* buffer) override {
        if (const Settings wanted = properties_.now(); wanted != settings_.values) {
            reconfigure(wanted);
        }
        FrameReport report = search(buffer);
        tell(report, GST_BUFFER_PTS(buffer), GST_BUFFER_DURATION(buffer));
        report.events.insert(report.events.begin(), forNextMeta_.begin(), forNextMeta_.end());
        forNextMeta_.clear();
        // In this order, a scaler has moved the regions of interest by the time that it moves the poses.
        standardMetas_.attach(buffer, report);
        attachPoseMeta(buffer, report);
        end_ = GST_BUFFER_PTS(buffer);
        end_ += GST_CLOCK_TIME_IS_VALID(end_) && GST_BUFFER_DURATION_IS_VALID(buffer) ? GST_BUFFER_DURATION(buffer) : 0;
    }

private:
    /// What has been learnt of the source since the last flush or new stream.
    struct Upstream {
        std::optional<bool> live;
        std::optional<bool> stored;
        /// The monotonic time, in seconds, at which stream time was 0.
        std::optional<double> origin;
    };

    // A recording's visits end where it was, not where it goes on. A camera cannot wait for that.
    void restart(bool seeks) {
        upstream_ = {};
        if (wasLive_) {
            stream_.restart();
            return;
        }
        FrameReport ended = stream_.finish();
        // A cat that was in every frame of a stream enters at its end, as in a photo. A seek is no such end.
        std::erase_if(ended.events, [&, all = ended.events](const Event& event) {
            return seeks && std::ranges::any_of(all, [&](const Event& other) {
                       return other.type == Event::Type::Enter && other.id == event.id;
                   });
        });
        tell(ended, end_, GST_CLOCK_TIME_NONE);
        forNextMeta_.insert(forNextMeta_.end(), ended.events.begin(), ended.events.end());
    }

    // A slip in a new setting should not stop a camera that has run for months.
    void reconfigure(const Settings& wanted) try {
        DetectSettings next(wanted, &settings_);
        stream_.configure(next.model, next.options);
        settings_ = std::move(next);
        GST_CAT_DEBUG_OBJECT(category(), base_, "took new settings");
    } catch (const Error& error) {
        properties_.undo(wanted, settings_.values);
        warn(std::string(error.what()) + "; the change is undone");
    }

    FrameReport search(GstBuffer* buffer) {
        // Upstream may not be able to say yet; then it is asked again with the next frame.
        upstream_.live = upstream_.live ? upstream_.live : isLive(base_->sinkpad);
        const MappedFrame mapped(info_, buffer, GST_MAP_READ);
        const int turn = settings_.values.value("orientation", g_value_get_enum);
        VideoFrame frame{.image = mapped.view(),
                         .orientation = static_cast<Orientation>(turn == GST_VIDEO_ORIENTATION_AUTO ? tagged_ : turn),
                         .pixelAspect = static_cast<double>(info_.par_n) / info_.par_d,
                         .interlaced = mapped.interlaced(),
                         .live = upstream_.live.value_or(false)};
        const bool byArrival = setTimes(frame, buffer);
        duration_ = frame.duration;
        wasLive_ = frame.live;
        FrameReport report = stream_.process(frame);
        report.time = byArrival ? utcNow() : report.time;
        return report;
    }

    // Returns whether the frame is known only by its arrival, as from an MJPEG camera. That says nothing of a file.
    bool setTimes(VideoFrame& frame, GstBuffer* buffer) {
        if (base_->segment.format == GST_FORMAT_TIME) {
            frame.pts = secondsOf(gst_segment_to_stream_time(&base_->segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer)));
        }
        double duration = secondsOf(GST_BUFFER_DURATION(buffer)).value_or(0);
        duration = duration == 0 && info_.fps_n > 0 ? static_cast<double>(info_.fps_d) / info_.fps_n : duration;
        frame.duration = duration > 0 ? duration : frame.duration;

        const double now = static_cast<double>(g_get_monotonic_time()) / G_USEC_PER_SEC;
        const double origin = frame.pts ? now - *frame.pts : upstream_.origin.value_or(now);
        upstream_.origin = origin;
        if (frame.pts || duration > 0) {
            return false;
        }
        upstream_.stored = upstream_.stored ? upstream_.stored : isStored(base_->sinkpad);
        frame.pts = upstream_.stored == true ? std::nullopt : std::optional(now - origin);
        return frame.pts.has_value();
    }

    void tell(const FrameReport& report, GstClockTime timestamp, GstClockTime duration) {
        GST_CAT_LEVEL_LOG(category(), report.events.empty() ? GST_LEVEL_LOG : GST_LEVEL_INFO, base_, "%s",
                          toJson(report).c_str());
        feed_->publish(report, duration_);
        if (settings_.values.flag("post-messages")) {
            messenger_.post(report, timestamp, duration);
        }
    }

    DetectSettings settings_;
    Stream stream_;
    GstVideoInfo info_{};
    GstVideoOrientationMethod tagged_ = GST_VIDEO_ORIENTATION_IDENTITY;
    Upstream upstream_;
    StandardMetas standardMetas_;
    Messenger messenger_{base_};
    const std::shared_ptr<EventFeed> feed_ = std::make_shared<EventFeed>();
    /// The events of a seek or a new stream. The bus and the feed have had them; a meta needs a frame.
    std::vector<Event> forNextMeta_;
    /// Of the last frame.
    GstClockTime end_ = GST_CLOCK_TIME_NONE;
    double duration_ = 0;
    bool wasLive_ = false;
};

} // namespace

const ElementClass& detectClass() {
    static const auto* const kClass = new ElementClass{
        .name = "fctfdetect",
        .typeName = "GstFctfDetect",
        .longName = "Cat detector",
        .classification = "Filter/Analyzer/Video",
        .description = "Finds and follows cats, and attaches the places of their bodies, heads and bellies",
        .sinkCaps = supportedCaps(),
        .sourceCaps = supportedCaps(),
        .properties = detectProperties(),
        .liveLatency = static_cast<GstClockTime>(std::chrono::nanoseconds(kLiveWait).count()),
        .start = startElement<Detect>,
    };
    return *kClass;
}

} // namespace fctf::gst
