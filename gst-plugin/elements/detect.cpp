// fctfdetect finds cats and attaches their poses. It never changes or copies pixels.
//
//   gst-launch-1.0 filesrc location=cats.mp4 ! decodebin ! fctfdetect ! fctflog ! fakesink

#include "elements/detect.h"

#include <fctf/detector.h>
#include <fctf/error.h>

#include "meta/pose_meta.h"
#include "meta/regions.h"
#include "video/frame.h"

namespace fctf::gst {
namespace {

class Detect : public Element {
public:
    Detect(GstBaseTransform* base, Properties& properties) : Element(base, properties) { configure(); }

    void setCaps(GstCaps* caps) override { info_ = videoInfoOf(caps); }
    void onAllocation(GstQuery* query) override { refuseCropMeta(query); }

    void process(GstBuffer* buffer) override {
        if (properties_.takeChange()) {
            configure();
        }
        FrameReport report;
        {
            const MappedFrame frame(info_, buffer, GST_MAP_READ);
            const ImageView view = frame.view();
            report.width = view.width;
            report.height = view.height;
            report.cats = detector_->detect(view);
        }
        report.frame = frames_++;
        const GstClockTime time = gst_segment_to_stream_time(&base_->segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer));
        if (GST_CLOCK_TIME_IS_VALID(time)) {
            report.pts = static_cast<double>(time) / GST_SECOND;
        }
        attachPoseMeta(buffer, report);
        attachRegions(buffer, report);
    }

private:
    void configure() try {
        const std::string file = properties_.text("model");
        const Options options{.threshold = properties_.value("threshold", g_value_get_double),
                              .minRadius = properties_.value("min-radius", g_value_get_double),
                              .maxRadius = properties_.value("max-radius", g_value_get_double),
                              .threads = properties_.value("threads", g_value_get_int)};
        detector_ = std::make_unique<Detector>(file.empty() ? Model::builtIn() : Model::load(file), options);
    } catch (const Error& error) {
        throw Failure(GST_RESOURCE_ERROR_SETTINGS, error.what());
    }

    GstVideoInfo info_{};
    std::unique_ptr<Detector> detector_;
    std::uint64_t frames_ = 0;
};

} // namespace

const ElementClass& detectClass() {
    static const auto* const kClass = new ElementClass{
        .name = "fctfdetect",
        .typeName = "GstFctfDetect",
        .longName = "Cat detector",
        .classification = "Filter/Analyzer/Video",
        .description = "Finds cats and attaches the places of their heads and bellies",
        .caps = supportedCaps(),
        .properties = {g_param_spec_string("model", "Model", "A model file; unset for the built-in cat model", nullptr, kSetAnyTime),
                       g_param_spec_double("threshold", "Threshold", "The lowest score reported; a score is the probability of a cat", 0, 1, Options().threshold, kSetAnyTime),
                       g_param_spec_double("min-radius", "Smallest head", "The smallest head radius in pixels, at least 4; 0 for 1/30 of the shorter side, kept from 12 to 24", 0, kMaxImageSide, 0, kSetAnyTime),
                       g_param_spec_double("max-radius", "Largest head", "The largest head radius in pixels; 0 for a head that fills the frame", 0, kMaxImageSide, 0, kSetAnyTime),
                       g_param_spec_int("threads", "Threads", "The most threads to use; 0 for every core", 0, G_MAXINT, 0, kSetAnyTime)},
        .onlyWatches = false,
        .start = startElement<Detect>,
    };
    return *kClass;
}

} // namespace fctf::gst
