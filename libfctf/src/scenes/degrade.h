#pragma once

#include <opencv2/core.hpp>

#include "scenes/random.h"

namespace fctf {

/// Spoils a picture, or not, as a cheap camera might: blur, motion, sharpening, tone, dimness, noise and JPEG blocks.
void degrade(cv::Mat& grey, Random& random);

} // namespace fctf
