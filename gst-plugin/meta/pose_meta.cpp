#include "meta/pose_meta.h"

#include <array>
#include <cmath>

#include <gst/video/video.h>

#include <fctf/gstmeta.h>

#include "meta/structure.h"

namespace fctf::gst {
namespace {

/// x' = xx * x + xy * y + shift.x, and likewise for y. It may scale, mirror and turn by quarters.
struct Move {
    double xx = 1;
    double xy = 0;
    double yx = 0;
    double yy = 1;
    Point shift;

    Point operator()(const Point& point) const {
        return {xx * point.x + xy * point.y + shift.x, yx * point.x + yy * point.y + shift.y};
    }
};

void apply(const Move& move, const GstVideoInfo& target, FrameReport& report) {
    const double across = std::hypot(move.xx * report.headAspect, move.xy);
    const double down = std::hypot(move.yx * report.headAspect, move.yy);
    for (Cat& cat : report.cats) {
        cat.head = {move(cat.head.centre), cat.head.radius * down};
        cat.belly = move(cat.belly);
        if (cat.tilt && !(move.xx > 0 && move.yy > 0)) {
            // The tilt is that of square pixels, so scaling does not change it.
            const Point up = crownward(*cat.tilt);
            const Point moved = Move{move.xx, move.xy, move.yx, move.yy, {}}({up.x * report.headAspect, up.y});
            cat.tilt = tiltOf({moved.x / across, moved.y / down});
        }
    }
    report.headAspect = across / down;
    // Whoever turns the frame does so to make it upright.
    report.orientation = move.xx > 0 && move.yy > 0 ? report.orientation : Orientation::Upright;
    report.width = target.width;
    report.height = target.height;
}

void rescale(FrameReport& report, const GstVideoInfo& from, const GstVideoInfo& to) {
    apply({static_cast<double>(to.width) / from.width, 0, 0, static_cast<double>(to.height) / from.height, {}}, to,
          report);
}

#if GST_CHECK_VERSION(1, 28, 0)
// The matrix maps one rectangle to the other, each from its own corner.
void applyMatrix(const GstVideoMetaTransformMatrix& transform, FrameReport& report) {
    const auto& m = transform.matrix;
    const GstVideoRectangle& in = transform.in_rectangle;
    const GstVideoRectangle& out = transform.out_rectangle;
    std::erase_if(report.cats, [&](const Cat& cat) {
        const auto& [x, y] = cat.head.centre;
        return x < in.x || y < in.y || x > in.x + in.w || y > in.y + in.h;
    });
    const Point shift{out.x + double{m[0][2]} - double{m[0][0]} * in.x - double{m[0][1]} * in.y,
                      out.y + double{m[1][2]} - double{m[1][0]} * in.x - double{m[1][1]} * in.y};
    apply({m[0][0], m[0][1], m[1][0], m[1][1], shift}, *transform.out_info, report);
}
#endif

// videoconvert asks for the scale transform even when the size stays the same.
gboolean transform(GstBuffer* target, GstCustomMeta* meta, GstBuffer* /*source*/, GQuark type, gpointer data,
                   gpointer /*user*/) noexcept {
    FrameReport report = readReport(gst_custom_meta_get_structure(meta));
    if (GST_VIDEO_META_TRANSFORM_IS_SCALE(type)) {
        const auto* scale = static_cast<const GstVideoMetaTransform*>(data);
        rescale(report, *scale->in_info, *scale->out_info);
#if GST_CHECK_VERSION(1, 28, 0)
    } else if (GST_VIDEO_META_TRANSFORM_IS_MATRIX(type)) {
        applyMatrix(*static_cast<const GstVideoMetaTransformMatrix*>(data), report);
#endif
    } else if (!GST_META_TRANSFORM_IS_COPY(type)) {
        return FALSE;
    }
    attachPoseMeta(target, report);
    return TRUE;
}

} // namespace

void registerPoseMeta() {
    // With these tags an element that moves pixels drops the meta, unless it can move the poses too.
    std::array<const gchar*, 4> tags{GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
                                     GST_META_TAG_VIDEO_ORIENTATION_STR, nullptr};
    gst_meta_register_custom(FCTF_GST_META_NAME, tags.data(), transform, nullptr, nullptr);
}

void attachPoseMeta(GstBuffer* buffer, const FrameReport& report) {
    if (GstCustomMeta* earlier = gst_buffer_get_custom_meta(buffer, FCTF_GST_META_NAME)) {
        gst_buffer_remove_meta(buffer, &earlier->meta);
    }
    writeReport(report, gst_custom_meta_get_structure(gst_buffer_add_custom_meta(buffer, FCTF_GST_META_NAME)));
}

std::optional<FrameReport> poseMetaOf(GstBuffer* buffer) {
    const GstStructure* report = fctf_gst_buffer_report(buffer);
    return report != nullptr ? std::optional(readReport(report)) : std::nullopt;
}

} // namespace fctf::gst
