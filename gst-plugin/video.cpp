#include "video.h"

#include <algorithm>

#include "element.h"

namespace fctf::gst {
namespace {

// A video meta may count a decoder's padding, as in 1088 rows for 1080.
GstVideoRectangle visiblePart(const GstVideoFrame& frame, const GstVideoInfo& caps) {
    const auto width = static_cast<guint>(frame.info.width);
    const auto height = static_cast<guint>(frame.info.height);
    const GstVideoCropMeta* crop = gst_buffer_get_video_crop_meta(frame.buffer);
    if (crop == nullptr || crop->x >= width || crop->y >= height) {
        return {0, 0, caps.width, caps.height};
    }
    return {static_cast<int>(crop->x), static_cast<int>(crop->y),
            static_cast<int>(std::min(crop->width, width - crop->x)),
            static_cast<int>(std::min(crop->height, height - crop->y))};
}

// GStreamer 1.22's own table has the chroma of VYUY swapped, and the V of P010 and its kin a byte too early.
guint offsetOf(const GstVideoFormatInfo* format, guint component) {
    if (format->format == GST_VIDEO_FORMAT_VYUY && component > 0) {
        return component == 1 ? 2 : 0;
    }
    return format->depth[component] > 8 ? GST_ROUND_UP_2(format->poffset[component]) : format->poffset[component];
}

std::string uriOf(GstPad* sink) {
    const Owned<GstQuery> query(gst_query_new_uri());
    gchar* uri = nullptr;
    if (gst_pad_peer_query(sink, query.get()) != FALSE) {
        gst_query_parse_uri(query.get(), &uri);
    }
    return uri != nullptr ? Owned<gchar>(uri).get() : "";
}

} // namespace

std::string supportedCaps() {
    const std::string side = "(int) [ 1, " + std::to_string(kMaxImageSide) + " ]";
    return "video/x-raw, format = (string) { "
           "I420, YV12, NV12, NV21, Y42B, NV16, NV61, Y444, NV24, Y41B, YUV9, YVU9, A420, "
           "YUY2, UYVY, YVYU, VYUY, AYUV, VUYA, v308, IYU2, "
           "RGB, BGR, RGBx, BGRx, xRGB, xBGR, RGBA, BGRA, ARGB, ABGR, GBR, GBRA, RGBP, BGRP, "
           "P010_10LE, P010_10BE, P012_LE, P012_BE, P016_LE, P016_BE, "
           "I420_10LE, I420_10BE, I420_12LE, I420_12BE, I422_10LE, I422_10BE, I422_12LE, I422_12BE, "
           "Y444_10LE, Y444_10BE, Y444_12LE, Y444_12BE, Y444_16LE, Y444_16BE, "
           "A420_10LE, A422_10LE, A444_10LE, AYUV64, GBR_10LE, GBR_10BE, GBR_12LE, GBR_12BE, ARGB64, RGBA64_LE, "
           "RGBA64_BE, "
           "GRAY8, GRAY16_LE, GRAY16_BE }, width = " +
           side + ", height = " + side + ", framerate = " GST_VIDEO_FPS_RANGE;
}

GstVideoInfo videoInfoOf(const GstCaps* caps) {
    GstVideoInfo info;
    if (gst_video_info_from_caps(&info, caps) == FALSE) {
        throw Failure(GST_RESOURCE_ERROR_SETTINGS, "the caps do not describe raw video");
    }
    if (std::int64_t{info.width} * info.height > kMaxImagePixels) {
        throw Failure(GST_RESOURCE_ERROR_SETTINGS, "the video is " + std::to_string(info.width) + "x" +
                                                       std::to_string(info.height) + " pixels; the limit is " +
                                                       std::to_string(kMaxImagePixels / 1'000'000) + " million");
    }
    return info;
}

void refuseCropMeta(GstQuery* allocation) {
    guint index = 0;
    while (gst_query_find_allocation_meta(allocation, GST_VIDEO_CROP_META_API_TYPE, &index) != FALSE) {
        gst_query_remove_nth_allocation_meta(allocation, index);
    }
}

MappedFrame::MappedFrame(const GstVideoInfo& info, GstBuffer* buffer, GstMapFlags access) {
    if (gst_video_frame_map(&frame_, &info, buffer,
                            static_cast<GstMapFlags>(access | int{GST_VIDEO_FRAME_MAP_FLAG_NO_REF})) == FALSE) {
        throw Failure(GST_RESOURCE_ERROR_READ, "a buffer does not hold the frame that the caps describe");
    }
    visible_ = visiblePart(frame_, info);
}

template <typename Byte> BasicImage<Byte> MappedFrame::describe() const {
    const GstVideoFormatInfo* format = frame_.info.finfo;
    BasicImage<Byte> image{.width = visible_.w,
                           .height = visible_.h,
                           .limitedRange = frame_.info.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235};
    if (!GST_VIDEO_FORMAT_INFO_IS_GRAY(format)) {
        image.colourSpace = GST_VIDEO_FORMAT_INFO_IS_RGB(format) ? ColourSpace::Rgb : ColourSpace::Yuv;
    }
    for (guint i = 0; i < format->n_components; ++i) {
        BasicComponent<Byte>& component = i == GST_VIDEO_COMP_A ? image.alpha : image.components[i];
        component = {.data = static_cast<Byte*>(frame_.data[format->plane[i]]) + offsetOf(format, i),
                     .rowStride = GST_VIDEO_FRAME_COMP_STRIDE(&frame_, i),
                     .sampleStride = format->pixel_stride[i],
                     .depth = static_cast<int>(format->depth[i]),
                     .shift = static_cast<int>(format->shift[i]),
                     .bigEndian = !GST_VIDEO_FORMAT_INFO_IS_LE(format),
                     .subsamplingX = static_cast<int>(format->w_sub[i]),
                     .subsamplingY = static_cast<int>(format->h_sub[i])};
        component.data += (visible_.y >> component.subsamplingY) * component.rowStride +
                          (visible_.x >> component.subsamplingX) * component.sampleStride;
    }
    return image;
}

template ImageView MappedFrame::describe() const;
template Canvas MappedFrame::describe() const;

std::optional<bool> isLive(GstPad* sink) {
    const Owned<GstQuery> query(gst_query_new_latency());
    if (gst_pad_peer_query(sink, query.get()) == FALSE) {
        return std::nullopt;
    }
    gboolean live = FALSE;
    gst_query_parse_latency(query.get(), &live, nullptr, nullptr);
    return live != FALSE;
}

bool isStored(GstPad* sink) {
    const auto hasLength = [&](GstFormat format) {
        gint64 length = 0;
        return gst_pad_peer_query_duration(sink, format, &length) != FALSE && length > 0;
    };
    return hasLength(GST_FORMAT_BYTES) || hasLength(GST_FORMAT_TIME) || uriOf(sink).starts_with("multifile:");
}

bool isRecording(GstPad* sink) {
    return !isLive(sink).value_or(true) && (isStored(sink) || !uriOf(sink).starts_with("http"));
}

bool isTurnedAlready(GstPad* sink, GstVideoOrientationMethod tagged) {
    for (Owned<GstPad> source(gst_pad_get_peer(sink)); source;) {
        const Owned<GstElement> element(gst_pad_get_parent_element(source.get()));
        GstVideoOrientationMethod turn = GST_VIDEO_ORIENTATION_IDENTITY;
        if (element && GST_IS_VIDEO_DIRECTION(element.get())) {
            g_object_get(element.get(), "video-direction", &turn, nullptr);
        }
        if (turn == GST_VIDEO_ORIENTATION_AUTO || turn == tagged) {
            return true;
        }
        g_autoptr(GstIterator) inputs = gst_pad_iterate_internal_links(source.get());
        g_auto(GValue) input = G_VALUE_INIT;
        const bool linked = inputs != nullptr && gst_iterator_next(inputs, &input) == GST_ITERATOR_OK;
        source.reset(linked ? gst_pad_get_peer(GST_PAD(g_value_get_object(&input))) : nullptr);
    }
    return false;
}

} // namespace fctf::gst
