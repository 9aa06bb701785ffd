#include "pictures/exif.h"

#include <array>
#include <memory>
#include <string>

#include <libexif/exif-data.h>

#include "pictures/codec.h"

namespace fctf {

Orientation orientationOfCode(unsigned code) {
    using enum Orientation;
    constexpr std::array kByCode{Upright,   Upright,   Mirror,     HalfTurn,     Flip,
                                 Transpose, Clockwise, Transverse, Anticlockwise};
    return code < kByCode.size() ? kByCode[code] : Upright;
}

Orientation orientationInExif(std::string_view chunk) {
    constexpr std::string_view kHeader("Exif\0\0", 6);
    const std::string block = std::string(chunk.starts_with(kHeader) ? "" : kHeader).append(chunk);
    const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(
        exif_data_new_from_data(bytesOf(block), block.size()), exif_data_unref);
    const ExifEntry* entry = exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
    return orientationOfCode(
        entry != nullptr && entry->size >= 2 ? exif_get_short(entry->data, exif_data_get_byte_order(exif.get())) : 0);
}

} // namespace fctf
