#pragma once

#include <filesystem>

#include "random.h"
#include "views/scene.h"

namespace fctf::test {

/// Uniform noise: the worst case for saturation and rounding.
Scene noise(int width, int height, std::uint64_t seed);

/// Blobs and edges at many scales, more like a photo.
Scene clutter(int width, int height, std::uint64_t seed);

/// With Gaussian noise of that many grey levels, the same in each colour.
cv::Mat withNoise(const cv::Mat& bgr, double deviation, std::uint64_t seed);

cv::Mat colourful(cv::Size size);

/// A file as OpenCV writes it.
std::string encoded(const std::string& extension, const cv::Mat& picture, const std::vector<int>& options = {});

/// The name and the file of each format and variant.
std::vector<std::pair<std::string, std::string>> everyKindOfPicture(cv::Size size);

/// A new empty folder, removed with all that it holds.
class TempFolder {
public:
    TempFolder();
    TempFolder(const TempFolder&) = delete;
    TempFolder& operator=(const TempFolder&) = delete;
    ~TempFolder();

    std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

private:
    std::filesystem::path path_;
};

} // namespace fctf::test
