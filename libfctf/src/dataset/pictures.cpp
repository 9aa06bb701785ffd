#include "dataset/pictures.h"

#include <algorithm>
#include <array>
#include <cctype>

#include <opencv2/imgcodecs.hpp>

#include <fctf/error.h>

#include "files/read_file.h"
#include "files/write_file.h"

namespace fctf {
namespace {

constexpr std::size_t kMaxPictureBytes = std::size_t{1} << 30;

bool hasPictureExtension(const std::filesystem::path& file) {
    constexpr std::array<std::string_view, 11> kExtensions{".bmp", ".jfif", ".jpe", ".jpeg", ".jpg", ".pgm",
                                                           ".png", ".ppm",  ".tif", ".tiff", ".webp"};
    std::string extension = file.extension().string();
    std::ranges::transform(extension, extension.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return std::ranges::count(kExtensions, extension) > 0;
}

// OpenCV decodes a JPEG that was cut short without complaint, and makes up the rest. Inside the compressed
// data no marker can occur, so a whole file has its end marker after its last start-of-scan marker.
bool isCutJpeg(std::string_view bytes) {
    if (!bytes.starts_with("\xFF\xD8")) {
        return false;
    }
    // Segments are skipped by their lengths, as a thumbnail among them has markers of its own.
    std::size_t at = 2;
    const auto byte = [&](std::size_t offset) { return static_cast<unsigned char>(bytes[at + offset]); };
    while (at + 4 <= bytes.size() && byte(0) == 0xFF && byte(1) != 0xDA) {
        at += byte(1) == 0xFF ? 1 : 2 + (byte(2) << 8 | byte(3));
    }
    return bytes.find("\xFF\xD9", at) == std::string_view::npos;
}

} // namespace

cv::Mat readPicture(const std::filesystem::path& file, Colours colours) {
    std::string bytes = readFile(file, kMaxPictureBytes);
    if (bytes.empty() || isCutJpeg(bytes)) {
        throw Error(file.string() + (bytes.empty() ? ": the file is empty" : ": the picture is cut short"));
    }
    cv::Mat picture;
    try {
        picture = cv::imdecode(cv::Mat(1, static_cast<int>(bytes.size()), CV_8U, bytes.data()),
                               colours == Colours::Grey ? cv::IMREAD_GRAYSCALE : cv::IMREAD_COLOR);
    } catch (const cv::Exception& error) {
        throw Error(file.string() + ": the picture is damaged or too large (" + error.err + ")");
    }
    if (picture.empty()) {
        throw Error(file.string() + ": not a picture in a known format, or damaged");
    }
    return picture;
}

void writePicture(const std::filesystem::path& file, const cv::Mat& picture) {
    std::vector<std::uint8_t> bytes;
    if (!cv::haveImageWriter(file.string()) || !cv::imencode(file.extension().string(), picture, bytes)) {
        throw Error(file.string() + ": cannot write a picture in that format");
    }
    writeFile(file, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

std::vector<std::filesystem::path> picturesIn(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> files;
    for (auto entry = std::filesystem::recursive_directory_iterator(folder); entry != end(entry); ++entry) {
        if (entry->path().filename().string().starts_with('.')) {
            entry.disable_recursion_pending();
        } else if (hasPictureExtension(entry->path()) && !entry->is_directory()) {
            files.push_back(entry->path());
        }
    }
    std::ranges::sort(files);
    return files;
}

} // namespace fctf
