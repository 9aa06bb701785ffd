#include <memory>
#include <sstream>

#include <opencv2/imgproc.hpp>
#include <tiffio.h>
#include <tiffio.hxx>

#include "pictures/codec.h"
#include "pictures/exif.h"

namespace fctf {

StoredPicture decodeTiff(std::string_view file) {
    // libtiff would print its complaints without the file's name.
    [[maybe_unused]] static const std::array kSilenced{TIFFSetWarningHandler(nullptr), TIFFSetErrorHandler(nullptr)};
    std::istringstream stream{std::string(file)};
    const std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff(TIFFStreamOpen("", &stream), TIFFClose);
    if (!tiff) {
        rejectDamaged("no TIFF directory");
    }
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    std::uint16_t orientation = ORIENTATION_TOPLEFT;
    TIFFGetField(tiff.get(), TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff.get(), TIFFTAG_IMAGELENGTH, &height);
    TIFFGetField(tiff.get(), TIFFTAG_ORIENTATION, &orientation);
    cv::Mat pixels = roomFor(width, height, 4);
    // Asking for the file's own orientation gives the pixels as stored; libtiff can flip them but not turn them.
    if (TIFFReadRGBAImageOriented(tiff.get(), width, height, pixels.ptr<std::uint32_t>(), orientation, 1) == 0) {
        rejectDamaged("bad or unusual TIFF data");
    }
    cv::cvtColor(pixels, pixels, cv::COLOR_mRGBA2RGBA);
    return {pixels, orientationOfCode(orientation)};
}

} // namespace fctf
