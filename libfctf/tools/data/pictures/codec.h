#pragma once

#include <string>
#include <string_view>

#include <opencv2/core.hpp>

#include <fctf/image.h>

// OpenCV's own codecs load some 140 libraries, which takes three times as long as the rest of `fctf detect`,
// and cannot tell a picture's size before they decode it. Each function throws an Error with only the cause.
namespace fctf {

enum class Colours { Grey, Bgr };

/// Grey, RGB or RGBA, of 8 bits, as it lies in the file.
struct StoredPicture {
    cv::Mat pixels;
    Orientation orientation = Orientation::Upright;
};

/// Room for the pixels that a header announces, unless they are past the library's limits.
cv::Mat roomFor(std::int64_t width, std::int64_t height, int channels);

[[noreturn]] void rejectCutShort();
[[noreturn]] void rejectDamaged(const std::string& cause);

inline const std::uint8_t* bytesOf(std::string_view file) {
    return reinterpret_cast<const std::uint8_t*>(file.data());
}

/// Only JPEG is quicker to decode as grey.
StoredPicture decodeJpeg(std::string_view file, Colours wanted);
StoredPicture decodePng(std::string_view file);
StoredPicture decodeWebP(std::string_view file);
StoredPicture decodeTiff(std::string_view file);
StoredPicture decodeBmp(std::string_view file);
/// Binary PGM and PPM.
StoredPicture decodePnm(std::string_view file);

/// From grey or BGR, of 8 bits.
std::string encodeJpeg(const cv::Mat& picture, int quality);
std::string encodePng(const cv::Mat& picture);

} // namespace fctf
