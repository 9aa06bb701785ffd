#include <memory>

#include <turbojpeg.h>

#include <fctf/error.h>

#include "pictures/codec.h"
#include "pictures/exif.h"

namespace fctf {
namespace {

using Codec = std::unique_ptr<void, decltype(&tjDestroy)>;

// For libjpeg a file that ends early is one more warning, and it makes up the rest. Inside the compressed
// data no marker can occur, so a whole file has its end marker after its first start-of-scan marker.
bool isCut(std::string_view file) {
    // Segments are skipped by their lengths, as a thumbnail among them has markers of its own.
    std::size_t at = 2;
    const auto byte = [&](std::size_t offset) { return bytesOf(file)[at + offset]; };
    while (at + 4 <= file.size() && byte(0) == 0xFF && byte(1) != 0xDA) {
        at += byte(1) == 0xFF ? 1 : 2 + (byte(2) << 8 | byte(3));
    }
    return file.find("\xFF\xD9", at) == std::string_view::npos;
}

// Inks are stored inverted, as Adobe's programs write them.
cv::Mat rgbOfInks(const cv::Mat& cmyk) {
    cv::Mat colours(cmyk.size(), CV_8UC3);
    cv::Mat black(cmyk.size(), CV_8UC3);
    cv::mixChannels(std::vector{cmyk}, std::vector{colours, black}, {0, 0, 1, 1, 2, 2, 3, 3, 3, 4, 3, 5});
    return colours.mul(black, 1.0 / 255);
}

} // namespace

StoredPicture decodeJpeg(std::string_view file, Colours wanted) {
    if (isCut(file)) {
        rejectCutShort();
    }
    const Codec codec(tjInitDecompress(), tjDestroy);
    int width = 0;
    int height = 0;
    int subsampling = 0;
    int space = 0;
    // This fails on an unusual subsampling too, which is no reason not to decode.
    tjDecompressHeader3(codec.get(), bytesOf(file), file.size(), &width, &height, &subsampling, &space);
    if (width == 0) {
        rejectDamaged(tjGetErrorStr2(codec.get()));
    }
    const bool inks = space == TJCS_CMYK || space == TJCS_YCCK;
    const int format = inks ? TJPF_CMYK : wanted == Colours::Grey ? TJPF_GRAY : TJPF_RGB;
    cv::Mat pixels = roomFor(width, height, tjPixelSize[format]);
    // Cameras write files with harmless faults, but an error that follows a warning is also reported as one.
    pixels = cv::Scalar::all(128);
    if (tjDecompress2(codec.get(), bytesOf(file), file.size(), pixels.data, width, 0, height, format,
                      TJFLAG_LIMITSCANS) != 0 &&
        tjGetErrorCode(codec.get()) == TJERR_FATAL) {
        rejectDamaged(tjGetErrorStr2(codec.get()));
    }
    return {inks ? rgbOfInks(pixels) : pixels, orientationInJpeg(file)};
}

std::string encodeJpeg(const cv::Mat& picture, int quality) {
    const Codec codec(tjInitCompress(), tjDestroy);
    const bool grey = picture.channels() == 1;
    unsigned char* bytes = nullptr;
    unsigned long size = 0;
    const int status = tjCompress2(codec.get(), picture.data, picture.cols, static_cast<int>(picture.step),
                                   picture.rows, grey ? TJPF_GRAY : TJPF_BGR, &bytes, &size,
                                   grey ? TJSAMP_GRAY : TJSAMP_420, quality, TJFLAG_ACCURATEDCT);
    const std::unique_ptr<unsigned char, decltype(&tjFree)> owner(bytes, tjFree);
    if (status != 0) {
        throw Error(tjGetErrorStr2(codec.get()));
    }
    return {reinterpret_cast<const char*>(bytes), size};
}

} // namespace fctf
