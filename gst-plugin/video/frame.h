#pragma once

#include <string>

#include <gst/video/video.h>

#include <fctf/image.h>

namespace fctf::gst {

/// Raw video in every format that a fctf::BasicImage can describe.
std::string supportedCaps();

GstVideoInfo videoInfoOf(const GstCaps* caps);

/// Has upstream crop the pixels itself, so that all elements agree on where the picture's corner is.
void refuseCropMeta(GstQuery* allocation);

/// A buffer's visible pixels, mapped without taking a reference, so that the buffer stays writable.
class MappedFrame {
public:
    MappedFrame(const GstVideoInfo& info, GstBuffer* buffer, GstMapFlags access);
    MappedFrame(const MappedFrame&) = delete;
    MappedFrame& operator=(const MappedFrame&) = delete;
    ~MappedFrame() { gst_video_frame_unmap(&frame_); }

    [[nodiscard]] ImageView view() const { return describe<const std::uint8_t>(); }
    [[nodiscard]] Canvas canvas() const { return describe<std::uint8_t>(); }
    [[nodiscard]] bool interlaced() const { return GST_VIDEO_FRAME_IS_INTERLACED(&frame_); }

private:
    template <typename Byte> [[nodiscard]] BasicImage<Byte> describe() const;

    GstVideoFrame frame_{};
};

} // namespace fctf::gst
