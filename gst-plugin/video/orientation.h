#pragma once

#include <gst/video/video.h>

#include <fctf/image.h>

namespace fctf::gst {

/// Follows a stream's image-orientation tag.
class OrientationTag {
public:
    void onEvent(GstEvent* event);

    /// `chosen` if it is one of the eight turns, or else what the tag says.
    [[nodiscard]] Orientation orientation(int chosen) const;

private:
    GstVideoOrientationMethod tagged_ = GST_VIDEO_ORIENTATION_IDENTITY;
};

} // namespace fctf::gst
