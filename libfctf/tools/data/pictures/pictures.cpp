#include "pictures/pictures.h"

#include <algorithm>

#include <opencv2/imgproc.hpp>

#include <fctf/error.h>

#include "files.h"
#include "geometry.h"
#include "list_files.h"
#include "words.h"
#include "write_file.h"

namespace fctf {
namespace {

constexpr std::size_t kMaxPictureBytes = std::size_t{1} << 30;

constexpr int kJpegQuality = 95;

// What lies under transparent pixels is not part of the picture.
cv::Mat onGrey(const cv::Mat& rgba) {
    cv::Mat rgb(rgba.size(), CV_8UC3);
    std::transform(rgba.ptr<cv::Vec4b>(), rgba.ptr<cv::Vec4b>() + rgba.total(), rgb.ptr<cv::Vec3b>(),
                   [](const cv::Vec4b& pixel) {
                       const auto over = [&](int i) {
                           return static_cast<std::uint8_t>((pixel[i] * pixel[3] + 128 * (255 - pixel[3]) + 127) / 255);
                       };
                       return cv::Vec3b(over(0), over(1), over(2));
                   });
    return rgb;
}

cv::Mat displayed(StoredPicture stored, Colours colours) {
    cv::Mat& picture = stored.pixels;
    if (picture.channels() == 4) {
        picture = onGrey(picture);
    }
    if (picture.channels() == 3) {
        cv::cvtColor(picture, picture, colours == Colours::Grey ? cv::COLOR_RGB2GRAY : cv::COLOR_RGB2BGR);
    } else if (colours == Colours::Bgr) {
        cv::cvtColor(picture, picture, cv::COLOR_GRAY2BGR);
    }
    const Turn turn(stored.orientation);
    if (turn.swaps) {
        picture = picture.t();
    }
    if (turn.reversesX || turn.reversesY) {
        cv::flip(picture, picture, turn.reversesX && turn.reversesY ? -1 : static_cast<int>(turn.reversesX));
    }
    return picture;
}

// By its contents, as pictures from the web often have another format's name.
StoredPicture decode(std::string_view file, Colours colours) {
    const auto begins = [&](auto... marks) { return (file.starts_with(marks) || ...); };
    if (begins("\xFF\xD8")) {
        return decodeJpeg(file, colours);
    }
    if (begins("\x89PNG")) {
        return decodePng(file);
    }
    if (begins("RIFF") && file.find("WEBP") == 8) {
        return decodeWebP(file);
    }
    if (begins("II*", "II+", std::string_view("MM\0", 3))) {
        return decodeTiff(file);
    }
    if (begins("BM")) {
        return decodeBmp(file);
    }
    if (begins("P5", "P6")) {
        return decodePnm(file);
    }
    throw Error(file.empty() ? "the file is empty" : "not a JPEG, PNG, WebP, TIFF, BMP, or binary PGM or PPM picture");
}

bool hasExtension(const std::filesystem::path& file, std::initializer_list<std::string_view> extensions) {
    return std::ranges::count(extensions, asWord(file.extension().string())) > 0;
}

bool isNamedJpeg(const std::filesystem::path& file) {
    return hasExtension(file, {".jfif", ".jpe", ".jpeg", ".jpg"});
}

} // namespace

cv::Mat decodePicture(std::string_view bytes, Colours colours) {
    return displayed(decode(bytes, colours), colours);
}

cv::Mat readPicture(const std::filesystem::path& file, Colours colours) {
    const std::string bytes = readFile(file, kMaxPictureBytes);
    return withErrorPrefix(file.string(), [&] { return decodePicture(bytes, colours); });
}

bool isWritablePicture(const std::filesystem::path& file) {
    return isNamedJpeg(file) || hasExtension(file, {".png"});
}

void writePicture(const std::filesystem::path& file, const cv::Mat& picture) {
    CV_Assert(isWritablePicture(file));
    writeFile(file, withErrorPrefix(file.string(), [&] {
                  return isNamedJpeg(file) ? encodeJpeg(picture, kJpegQuality) : encodePng(picture);
              }));
}

bool hasPictureExtension(const std::filesystem::path& file) {
    return isWritablePicture(file) || hasExtension(file, {".bmp", ".pgm", ".ppm", ".tif", ".tiff", ".webp"});
}

std::vector<std::filesystem::path> picturesAt(const std::filesystem::path& path) {
    if (!std::filesystem::is_directory(path)) {
        if (!std::filesystem::exists(path)) {
            throw Error(path.string() + ": No such file or directory");
        }
        return {path};
    }
    std::vector<std::filesystem::path> files = filesIn(path, hasPictureExtension);
    if (files.empty()) {
        throw Error(path.string() + ": the folder holds no pictures");
    }
    return files;
}

} // namespace fctf
