#pragma once

#include <filesystem>

#include "chance/random.h"
#include "scenes/scene.h"

namespace fctf::test {

/// Uniform noise: the worst case for saturation and rounding.
Scene noise(int width, int height, std::uint64_t seed);

/// Blobs and edges at many scales, more like a photo.
Scene clutter(int width, int height, std::uint64_t seed);

/// With Gaussian noise of that many grey levels, the same in each colour.
cv::Mat withNoise(const cv::Mat& bgr, double deviation, std::uint64_t seed);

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
