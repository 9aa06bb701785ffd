#pragma once

#include <cstdint>

#include <opencv2/core.hpp>

#include <fctf/detector.h>
#include <fctf/error.h>
#include <fctf/image.h>

// All inline, so that libfctf itself does not link OpenCV.
namespace fctf {

/// Describes a grey, BGR or BGRA matrix of 8 or 16 bits, without copying it.
template <typename Byte> BasicImage<Byte> describeMat(const cv::Mat& mat) {
    const int channels = mat.channels();
    if (mat.dims > 2 || (mat.depth() != CV_8U && mat.depth() != CV_16U) || channels == 2 || channels > 4) {
        throw Error("a cv::Mat must be grey, BGR or BGRA, with 8 or 16 unsigned bits");
    }
    const int bytes = static_cast<int>(mat.elemSize1());
    const int components = channels == 1 ? 1 : 3;
    BasicImage<Byte> image{
        .width = mat.cols, .height = mat.rows, .colourSpace = channels == 1 ? ColourSpace::Grey : ColourSpace::Rgb};
    for (int i = 0; i < components && !mat.empty(); ++i) {
        image.components[i] = {.data = mat.data + static_cast<std::ptrdiff_t>(components - 1 - i) * bytes,
                               .rowStride = static_cast<std::ptrdiff_t>(mat.step[0]),
                               .sampleStride = channels * bytes,
                               .depth = 8 * bytes};
    }
    return image;
}

inline ImageView viewOf(const cv::Mat& mat) {
    return describeMat<const std::uint8_t>(mat);
}

inline Canvas canvasOf(cv::Mat& mat) {
    return describeMat<std::uint8_t>(mat);
}

inline std::vector<Cat> detect(Detector& detector, const cv::Mat& mat) {
    return detector.detect(viewOf(mat));
}

} // namespace fctf
