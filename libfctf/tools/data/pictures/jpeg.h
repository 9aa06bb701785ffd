#pragma once

#include <string>
#include <string_view>

#include <fctf/image.h>

#include "pictures/pictures.h"

// libvips gives neither a JPEG's own luma, which is what a video's frames hold, nor a way to tell a file that has lost
// pixels from one that is only untidy. Each function throws an Error with only the cause.
namespace fctf {

/// As it lies in the file, not turned.
cv::Mat decodeJpeg(std::string_view file, Colours colours);

/// From grey or BGR, on the calling thread alone.
std::string encodeJpeg(const cv::Mat& picture, int quality);

} // namespace fctf
