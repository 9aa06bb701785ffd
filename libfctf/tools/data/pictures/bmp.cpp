#include <memory>

#include <libexif/exif-utils.h>
#include <stb/stb_image.h>

#include "grey.h"
#include "pictures/codec.h"

namespace fctf {

StoredPicture decodeBmp(std::string_view file) {
    const int size = static_cast<int>(file.size());
    int width = 0;
    int height = 0;
    int channels = 0;
    const auto field = [&](int offset) { return exif_get_long(bytesOf(file) + offset, EXIF_BYTE_ORDER_INTEL); };
    // The decoder misreads the palette that follows OS/2's short header.
    if (size < 30 || field(14) < 40 || stbi_info_from_memory(bytesOf(file), size, &width, &height, &channels) == 0) {
        rejectDamaged("not an uncompressed Windows BMP");
    }
    // A picture that is stored from the top down has a negative height.
    checkSize(width, std::abs(std::int64_t{height}));
    // The decoder would make up the missing pixels.
    const std::int64_t bits = bytesOf(file)[28];
    if (field(10) + (width * bits + 31) / 32 * 4 * std::abs(height) > size) {
        rejectCutShort();
    }
    const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
        stbi_load_from_memory(bytesOf(file), size, &width, &height, &channels, 0), stbi_image_free);
    if (!pixels) {
        rejectDamaged("bad BMP data");
    }
    return {cv::Mat(height, width, CV_8UC(channels), pixels.get()).clone()};
}

} // namespace fctf
