#include "support/pictures.h"

#include <cstdlib>

#include <glib.h>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

namespace fctf::test {
namespace {

// As in the command, OpenCV starts no threads of its own. ThreadSanitizer could not follow them.
[[maybe_unused]] const bool kSerialOpenCv = (cv::setNumThreads(0), true);

// libvips warns of each damaged picture, and the tests make other warnings fatal.
[[maybe_unused]] const bool kVipsMayWarn =
    (g_test_log_set_fatal_handler(
         [](const gchar* domain, GLogLevelFlags level, const gchar*, gpointer) -> gboolean {
             return static_cast<gboolean>(g_strcmp0(domain, "VIPS") != 0 || (level & G_LOG_LEVEL_WARNING) == 0);
         },
         nullptr),
     true);

} // namespace

Scene noise(int width, int height, std::uint64_t seed) {
    Scene scene{cv::Mat(height, width, CV_8U)};
    cv::RNG(seed).fill(scene.grey, cv::RNG::UNIFORM, 0, 256);
    return scene;
}

Scene clutter(int width, int height, std::uint64_t seed) {
    Random random{Seed(seed)};
    Scene scene;
    cv::resize(noise(width / 40 + 2, height / 40 + 2, seed + 1).grey, scene.grey, {width, height}, 0, 0,
               cv::INTER_CUBIC);
    for (int shape = 0; shape < width * height / 1500; ++shape) {
        const cv::Point centre{random.below(width), random.below(height)};
        const cv::Size axes{2 + random.below(25), 2 + random.below(25)};
        const double angle = random.between(0, 180);
        cv::ellipse(scene.grey, centre, axes, angle, 0, 360, random.below(256), cv::FILLED, cv::LINE_AA);
    }
    return scene;
}

cv::Mat withNoise(const cv::Mat& bgr, double deviation, std::uint64_t seed) {
    cv::Mat grain(bgr.size(), CV_16S);
    cv::RNG(seed + 1).fill(grain, cv::RNG::NORMAL, 0, deviation);
    cv::merge(std::vector{grain, grain, grain}, grain);
    cv::Mat noisy;
    cv::add(bgr, grain, noisy, cv::noArray(), CV_8U);
    return noisy;
}

std::string encoded(const std::string& extension, const cv::Mat& picture, const std::vector<int>& options) {
    std::vector<std::uint8_t> bytes;
    cv::imencode(extension, picture, bytes, options);
    return {bytes.begin(), bytes.end()};
}

cv::Mat colourful(cv::Size size) {
    cv::Mat picture;
    cv::merge(std::vector{clutter(size.width, size.height, 1).grey, clutter(size.width, size.height, 2).grey,
                          clutter(size.width, size.height, 3).grey},
              picture);
    return picture;
}

std::vector<std::pair<std::string, std::string>> everyKindOfPicture(cv::Size size) {
    const cv::Mat bgr = colourful(size);
    const cv::Mat grey = clutter(size.width, size.height, 4).grey;
    cv::Mat deep;
    bgr.convertTo(deep, CV_16U, 256, 100);
    return {{"JPEG", encoded(".jpg", bgr)},
            {"grey JPEG", encoded(".jpg", grey)},
            {"progressive JPEG", encoded(".jpg", bgr, {cv::IMWRITE_JPEG_PROGRESSIVE, 1})},
            {"PNG", encoded(".png", bgr)},
            {"grey PNG", encoded(".png", grey)},
            {"deep PNG", encoded(".png", deep)},
            {"two-level PNG", encoded(".png", grey > 128, {cv::IMWRITE_PNG_BILEVEL, 1})},
            {"WebP", encoded(".webp", bgr, {cv::IMWRITE_WEBP_QUALITY, 80})},
            {"lossless WebP", encoded(".webp", bgr)},
            {"TIFF", encoded(".tif", bgr)},
            {"grey TIFF", encoded(".tif", grey)},
            {"deep TIFF", encoded(".tif", deep)},
            {"BMP", encoded(".bmp", bgr)},
            {"BMP with a palette", encoded(".bmp", grey)},
            {"PGM", encoded(".pgm", grey).insert(3, "# A comment\n")},
            {"PPM", encoded(".ppm", bgr)},
            {"deep PPM", encoded(".ppm", deep)}};
}

TempFolder::TempFolder() {
    std::string name = (std::filesystem::temp_directory_path() / "fctf-XXXXXX").string();
    CV_Assert(mkdtemp(name.data()) != nullptr);
    path_ = name;
}

TempFolder::~TempFolder() {
    std::error_code unimportant;
    std::filesystem::remove_all(path_, unimportant);
}

} // namespace fctf::test
