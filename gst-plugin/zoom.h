#pragma once

#include <fctf/cat.h>
#include <fctf/image.h>

namespace fctf::gst {

/// Stretches a window of the picture over a canvas of the same format. What lies outside the picture is black.
/// GstVideoConverter takes only whole pixels, which would make a slow move jerk.
void zoom(const ImageView& picture, const Box& window, const Canvas& canvas);

} // namespace fctf::gst
