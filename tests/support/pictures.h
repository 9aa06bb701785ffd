#pragma once

#include <filesystem>

#include "scenes/random.h"
#include "scenes/scene.h"

namespace fctf::test {

/// Uniform noise: the worst case for saturation and rounding.
Scene noise(int width, int height, std::uint64_t seed);

/// Blobs and edges at many scales, more like a photo.
Scene clutter(int width, int height, std::uint64_t seed);

/// Draws a cartoon cat in the pose of `cat`, and labels it.
void drawToyCat(const Label& cat, Random& random, Scene& scene);

/// Clutter with one cartoon cat, in a random pose, or with none.
Scene toyScene(bool withCat, std::uint64_t seed);

/// The bundled photo, in BGR, with its head centred on `head`, on a plain ground.
void drawSampleCat(const Circle& head, cv::Mat& bgr);
cv::Mat sampleFrame(cv::Size size, std::initializer_list<Circle> heads);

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
