#pragma once

#include <optional>
#include <string>

#include <gst/video/video.h>

#include <fctf/image.h>

// What the elements need to know about raw video and about where it comes from.
namespace fctf::gst {

inline std::optional<double> secondsOf(GstClockTime time) {
    return GST_CLOCK_TIME_IS_VALID(time) ? std::optional(static_cast<double>(time) / GST_SECOND) : std::nullopt;
}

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
    GstVideoRectangle visible_{};
};

/// None if upstream cannot say yet.
std::optional<bool> isLive(GstPad* sink);

/// Whether upstream reads something that already has an end, such as a file.
bool isStored(GstPad* sink);

/// Whether upstream is sure to be a recording. A camera that is read over HTTP does not call itself live.
bool isRecording(GstPad* sink);

/// Whether an element upstream has already made the turn that a tag asks for. Before GStreamer 1.24, videoflip
/// passes the tag on unchanged.
bool isTurnedAlready(GstPad* sink, GstVideoOrientationMethod tagged);

} // namespace fctf::gst
