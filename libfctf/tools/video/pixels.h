#pragma once

#include <opencv2/core.hpp>

#include <fctf/report.h>
#include <fctf/stream.h>

#include "input.h"

namespace fctf::video {

/// Searches the frame where it lies. `step` is the time from one frame that is searched to the next.
FrameReport process(Stream& stream, const Frame& frame, double step);

/// In BGR, upright and with square pixels, with the report's cats and zones drawn.
cv::Mat pictureOf(const Frame& frame, const FrameReport& drawn = {});

/// In fractions of the upright frame's width and height.
Box uprightShareOf(const Box& box, const FrameReport& report);

/// A copy that holds none of a decoder's few buffers.
Frame detached(Frame frame);

/// Made smaller, if need be, to fit that size.
cv::Mat fitted(const cv::Mat& picture, cv::Size most);

} // namespace fctf::video
