#pragma once

#include <opencv2/core.hpp>

#include <fctf/cat.h>

#include "random.h"

namespace fctf {

/// Spoils a picture, or not, as a cheap camera might: blur, motion, sharpening, tone, dimness, noise and JPEG blocks.
void degrade(cv::Mat& grey, Random& random);

/// Draws something in front of a head: the bars of a cage, or a patch such as a hand or a bowl.
void obstruct(cv::Mat& grey, const Circle& head, Random& random);

} // namespace fctf
