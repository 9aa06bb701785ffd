#include "meta/pose_meta.h"

#include <array>

#include <gst/video/video.h>

#include "meta/structure.h"

namespace fctf::gst {
namespace {

void rescale(FrameReport& report, const GstVideoInfo& from, const GstVideoInfo& to) {
    const double across = static_cast<double>(to.width) / from.width;
    const double down = static_cast<double>(to.height) / from.height;
    for (Cat& cat : report.cats) {
        cat.head = {{cat.head.centre.x * across, cat.head.centre.y * down}, cat.head.radius * down};
        cat.belly = {cat.belly.x * across, cat.belly.y * down};
    }
    report.headAspect *= across / down;
    report.width = to.width;
    report.height = to.height;
}

// videoconvert asks for the scale transform even when the size stays the same.
gboolean transform(GstBuffer* target, GstCustomMeta* meta, GstBuffer* /*source*/, GQuark type, gpointer data,
                   gpointer /*user*/) noexcept {
    FrameReport report = readReport(gst_custom_meta_get_structure(meta));
    if (GST_VIDEO_META_TRANSFORM_IS_SCALE(type)) {
        const auto* scale = static_cast<const GstVideoMetaTransform*>(data);
        rescale(report, *scale->in_info, *scale->out_info);
    } else if (!GST_META_TRANSFORM_IS_COPY(type)) {
        return FALSE;
    }
    attachPoseMeta(target, report);
    return TRUE;
}

} // namespace

void registerPoseMeta() {
    // With these tags an element that moves pixels drops the meta, unless it can move the poses too.
    std::array<const gchar*, 4> tags{GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR, GST_META_TAG_VIDEO_ORIENTATION_STR, nullptr};
    gst_meta_register_custom(kPoseMetaName, tags.data(), transform, nullptr, nullptr);
}

void attachPoseMeta(GstBuffer* buffer, const FrameReport& report) {
    if (GstCustomMeta* earlier = gst_buffer_get_custom_meta(buffer, kPoseMetaName)) {
        gst_buffer_remove_meta(buffer, &earlier->meta);
    }
    writeReport(report, gst_custom_meta_get_structure(gst_buffer_add_custom_meta(buffer, kPoseMetaName)));
}

std::optional<FrameReport> poseMetaOf(GstBuffer* buffer) {
    GstCustomMeta* meta = gst_buffer_get_custom_meta(buffer, kPoseMetaName);
    return meta != nullptr ? std::optional(readReport(gst_custom_meta_get_structure(meta))) : std::nullopt;
}

} // namespace fctf::gst
