#include "video/composition.h"

#include "video/frame.h"

namespace fctf::gst {
namespace {

bool asksForComposition(GstPad* source, GstCaps* caps) {
    GstQuery* query = gst_query_new_allocation(caps, FALSE);
    const bool asks =
        gst_pad_peer_query(source, query) != FALSE &&
        gst_query_find_allocation_meta(query, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, nullptr) != FALSE;
    gst_query_unref(query);
    return asks;
}

// Painting on transparent black gives premultiplied alpha.
GstVideoOverlayRectangle* rectangleOf(const Drawing& drawing, const Box& extent) {
    const auto width = static_cast<guint>(extent.right - extent.left);
    const auto height = static_cast<guint>(extent.bottom - extent.top);
    GstVideoInfo info;
    gst_video_info_set_format(&info, GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, width, height);
    GstBuffer* pixels = gst_buffer_new_wrapped(g_malloc0(info.size), info.size);
    gst_buffer_add_video_meta(pixels, GST_VIDEO_FRAME_FLAG_NONE, info.finfo->format, width, height);
    drawing.paint(MappedFrame(info, pixels, GST_MAP_READWRITE).canvas(), {extent.left, extent.top});
    GstVideoOverlayRectangle* rectangle =
        gst_video_overlay_rectangle_new_raw(pixels, static_cast<gint>(extent.left), static_cast<gint>(extent.top),
                                            width, height, GST_VIDEO_OVERLAY_FORMAT_FLAG_PREMULTIPLIED_ALPHA);
    gst_buffer_unref(pixels);
    return rectangle;
}

} // namespace

std::string withCompositionFeature(std::string caps) {
    return caps.insert(caps.find(','), "(" GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY
                                       ", " GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION ")");
}

bool negotiateComposition(GstPad* source) {
    GstCaps* plain = gst_pad_get_current_caps(source);
    GstCaps* featured = gst_caps_copy(plain);
    gst_caps_set_features(featured, 0,
                          gst_caps_features_new(GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY,
                                                GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION, nullptr));
    GstCaps* common = gst_pad_peer_query_caps(source, featured);
    const bool agreed = gst_caps_is_empty(common) == FALSE && asksForComposition(source, plain) &&
                        gst_pad_set_caps(source, featured) != FALSE;
    for (GstCaps* caps : {plain, featured, common}) {
        gst_caps_unref(caps);
    }
    return agreed;
}

void attachComposition(GstBuffer* buffer, std::span<const Drawing> drawings) {
    GstVideoOverlayCompositionMeta* earlier = gst_buffer_get_video_overlay_composition_meta(buffer);
    GstVideoOverlayComposition* composition = earlier != nullptr ? gst_video_overlay_composition_copy(earlier->overlay)
                                                                 : gst_video_overlay_composition_new(nullptr);
    for (const Drawing& drawing : drawings) {
        if (const Box extent = drawing.extent(); extent.left < extent.right && extent.top < extent.bottom) {
            GstVideoOverlayRectangle* rectangle = rectangleOf(drawing, extent);
            gst_video_overlay_composition_add_rectangle(composition, rectangle);
            gst_video_overlay_rectangle_unref(rectangle);
        }
    }
    if (earlier != nullptr) {
        gst_buffer_remove_video_overlay_composition_meta(buffer, earlier);
    }
    gst_buffer_add_video_overlay_composition_meta(buffer, composition);
    gst_video_overlay_composition_unref(composition);
}

} // namespace fctf::gst
