// fctfoverlay draws the poses that fctfdetect attached.
//
//   gst-launch-1.0 v4l2src ! videoconvert ! fctfdetect ! fctfoverlay ! videoconvert ! autovideosink

#include "elements/overlay.h"

#include <fctf/draw.h>

#include "meta/pose_meta.h"
#include "video/frame.h"

namespace fctf::gst {
namespace {

constexpr guint kDefaultColour = 0xff00ff40;

class Overlay : public Element {
public:
    using Element::Element;

    void setCaps(GstCaps* caps) override { info_ = videoInfoOf(caps); }
    void onAllocation(GstQuery* query) override { refuseCropMeta(query); }

    void process(GstBuffer* buffer) override {
        const std::optional<FrameReport> report = poseMetaOf(buffer);
        if (!report || report->cats.empty()) {
            return;
        }
        const guint argb = properties_.value("color", g_value_get_uint);
        const auto byte = [&](int shift) { return static_cast<std::uint8_t>(argb >> shift); };
        Style style{.colour = {byte(16), byte(8), byte(0), byte(24)},
                    .lineWidth = properties_.value("line-width", g_value_get_double),
                    .headAspect = report->headAspect};
        if (GST_VIDEO_INFO_IS_YUV(&info_) && info_.colorimetry.matrix > GST_VIDEO_COLOR_MATRIX_RGB) {
            gst_video_color_matrix_get_Kr_Kb(info_.colorimetry.matrix, &style.lumaRed, &style.lumaBlue);
        }
        const MappedFrame frame(info_, buffer, GST_MAP_READWRITE);
        draw(report->cats, frame.canvas(), style);
    }

private:
    GstVideoInfo info_{};
};

} // namespace

const ElementClass& overlayClass() {
    static const auto* const kClass = new ElementClass{
        .name = "fctfoverlay",
        .typeName = "GstFctfOverlay",
        .longName = "Cat pose overlay",
        .classification = "Filter/Editor/Video",
        .description = "Draws the head circles and belly dots that fctfdetect found",
        .caps = supportedCaps(),
        .properties = {g_param_spec_uint("color", "Colour", "As 0xAARRGGBB", 0, G_MAXUINT32, kDefaultColour, kSetAnyTime),
                       g_param_spec_double("line-width", "Line width", "In pixels; 0 to follow the frame's size", 0, 256, 0, kSetAnyTime)},
        .onlyWatches = false,
        .start = startElement<Overlay>,
    };
    return *kClass;
}

} // namespace fctf::gst
