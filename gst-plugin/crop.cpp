// fctfcrop keeps a window on the cats that fctfdetect found, and scales it to a fixed size.
//
//   gst-launch-1.0 v4l2src ! videoconvert ! fctfdetect ! fctfcrop aspect-ratio=1/1 ! videoconvert ! autovideosink

#include <algorithm>
#include <cmath>
#include <utility>

#include "element.h"
#include "framing.h"
#include "pose_meta.h"
#include "standard_metas.h"
#include "video.h"
#include "zoom.h"

namespace fctf::gst {
namespace {

// Encoders of subsampled video need even sides.
int evenSide(double pixels) {
    return static_cast<int>(std::clamp<double>(2 * std::floor(pixels / 2 + 0.25), 2, kMaxImageSide));
}

// What downstream leaves open follows the aspect ratio; with both sides open, the largest window is not scaled.
void chooseSize(const Settings& settings, const GstCaps* input, GstStructure* output) {
    GstVideoInfo in;
    if (gst_video_info_from_caps(&in, input) == FALSE) {
        return;
    }
    const double asked = static_cast<double>(settings.value("aspect-ratio", gst_value_get_fraction_numerator)) /
                         settings.value("aspect-ratio", gst_value_get_fraction_denominator);
    const double shape = asked > 0 ? asked * in.par_d / in.par_n : static_cast<double>(in.width) / in.height;
    const auto fixed = [&](const char* side, double near) {
        gst_structure_fixate_field_nearest_int(output, side, evenSide(near));
        int pixels = 0;
        gst_structure_get_int(output, side, &pixels);
        return pixels;
    };
    int height = 0;
    const bool heightIsGiven = gst_structure_get_int(output, "height", &height) != FALSE;
    const double wanted = heightIsGiven ? height * shape : std::min<double>(in.width, in.height * shape);
    const int width = fixed("width", wanted);
    fixed("height", (width == evenSide(wanted) ? wanted : width) / shape);
}

class Crop : public Element {
public:
    using Element::Element;

    void setCaps(GstCaps* caps) override {
        const GstVideoInfo before = std::exchange(in_, videoInfoOf(caps));
        if (in_.width != before.width || in_.height != before.height) {
            framing_ = {};
        }
    }

    void setOutputCaps(GstCaps* caps) override { out_ = videoInfoOf(caps); }

    void onAllocation(GstQuery* query) override {
        gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
    }

    void onEvent(GstEvent* event) override {
        if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP || GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START) {
            framing_ = {};
        }
    }

    void render(GstBuffer* input, GstBuffer* output) override {
        const MappedFrame frame(in_, input, GST_MAP_READ);
        const ImageView picture = frame.view();
        const std::optional<FrameReport> report = poseMetaOf(input);
        if (!report && !std::exchange(warned_, true)) {
            warn("the frames have no poses, so they are shown whole; put fctfdetect directly before fctfcrop");
        }
        const Box window =
            framing_.follow(report.value_or(FrameReport{.width = picture.width, .height = picture.height}),
                            secondsUntil(input, report), options());
        zoom(picture, window, MappedFrame(out_, output, GST_MAP_WRITE).canvas());
        if (report) {
            const FrameReport moved = seenThrough(window, out_.width, out_.height, *report);
            standardMetas_.attach(output, moved);
            attachPoseMeta(output, moved);
        }
    }

private:
    [[nodiscard]] FramingOptions options() const {
        const Settings settings = properties_.now();
        return {.shape = static_cast<double>(out_.width) / out_.height,
                .maxZoom = settings.value("max-zoom", g_value_get_double),
                .ease = settings.value("ease", g_value_get_double),
                .hold = settings.value("hold", g_value_get_double),
                .borders = settings.flag("add-borders")};
    }

    // fctfdetect gives a time even to frames that have none.
    double secondsUntil(GstBuffer* buffer, const std::optional<FrameReport>& report) {
        const std::optional<double> own = secondsOf(GST_BUFFER_PTS(buffer));
        const std::optional<double> now = own || !report ? own : report->pts;
        const std::optional<double> before = std::exchange(pts_, now);
        return now && before ? std::abs(*now - *before) : 1.0 / 30;
    }

    GstVideoInfo in_{};
    GstVideoInfo out_{};
    Framing framing_;
    StandardMetas standardMetas_;
    std::optional<double> pts_;
    bool warned_ = false;
};

} // namespace

const ElementClass& cropClass() {
    constexpr FramingOptions kUsual;
    static const auto* const kClass = new ElementClass{
        .name = "fctfcrop",
        .typeName = "GstFctfCrop",
        .longName = "Cat follower",
        .classification = "Filter/Converter/Video/Scaler",
        .description = "Keeps a steady window on the cats that fctfdetect found",
        .sinkCaps = supportedCaps(),
        .sourceCaps = supportedCaps(),
        .properties = {gst_param_spec_fraction("aspect-ratio", "Aspect ratio",
                                               "The window's width over its height; 0/1 for the frame's", 0, 1, 16, 1,
                                               0, 1, kSetBeforeStart),
                       g_param_spec_double("max-zoom", "Maximum zoom",
                                           "How much smaller the window may be than the largest that fits", 1, 64,
                                           kUsual.maxZoom, kSetAnyTime),
                       g_param_spec_double("ease", "Ease", "About how many seconds a move takes", 0, 60, kUsual.ease,
                                           kSetAnyTime),
                       g_param_spec_double("hold", "Hold", "Seconds without a cat before the window opens out", 0,
                                           G_MAXDOUBLE, kUsual.hold, kSetAnyTime),
                       g_param_spec_boolean("add-borders", "Add borders",
                                            "Add black borders to show more than fits in the window's shape",
                                            static_cast<gboolean>(kUsual.borders), kSetAnyTime)},
        .chooseSize = chooseSize,
        .start = startElement<Crop>,
    };
    return *kClass;
}

} // namespace fctf::gst
