#include <cstdlib>
#include <memory>

#include <opencv2/imgproc.hpp>
#include <spng.h>

#include <fctf/error.h>

#include "pictures/codec.h"
#include "pictures/exif.h"

namespace fctf {
namespace {

using Codec = std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)>;

// For text and colour profiles, which are compressed too. The limit on their number is libspng's own.
constexpr std::size_t kMaxChunkBytes = std::size_t{64} << 20;

void checkRead(int status) {
    if (status == SPNG_IO_EOF) {
        rejectCutShort();
    }
    if (status == SPNG_ECHUNK_LIMITS) {
        throw Error("the picture's text and profiles are over the limit of " + std::to_string(kMaxChunkBytes >> 20) +
                    " MB or 1000 chunks");
    }
    if (status != 0 && status != SPNG_ECHUNKAVAIL) {
        rejectDamaged(spng_strerror(status));
    }
}

} // namespace

StoredPicture decodePng(std::string_view file) {
    const Codec codec(spng_ctx_new(0), spng_ctx_free);
    spng_set_chunk_limits(codec.get(), kMaxChunkBytes, kMaxChunkBytes);
    checkRead(spng_set_png_buffer(codec.get(), file.data(), file.size()));
    spng_ihdr header{};
    checkRead(spng_get_ihdr(codec.get(), &header));
    spng_trns transparency{};
    const int found = spng_get_trns(codec.get(), &transparency);
    checkRead(found);
    const bool hasAlpha = header.color_type == SPNG_COLOR_TYPE_GRAYSCALE_ALPHA ||
                          header.color_type == SPNG_COLOR_TYPE_TRUECOLOR_ALPHA || found == 0;
    const bool grey = !hasAlpha && header.color_type == SPNG_COLOR_TYPE_GRAYSCALE && header.bit_depth == 8;
    const auto [format, channels] = grey       ? std::pair{SPNG_FMT_G8, 1}
                                    : hasAlpha ? std::pair{SPNG_FMT_RGBA8, 4}
                                               : std::pair{SPNG_FMT_RGB8, 3};
    cv::Mat pixels = roomFor(header.width, header.height, channels);
    checkRead(spng_decode_image(codec.get(), pixels.data, pixels.total() * channels, format, SPNG_DECODE_TRNS));
    // The EXIF chunk may follow the pixels. Damage there does not matter.
    spng_decode_chunks(codec.get());
    spng_exif exif{};
    spng_get_exif(codec.get(), &exif);
    return {pixels, orientationInExif({exif.data, exif.length})};
}

std::string encodePng(const cv::Mat& picture) {
    const bool grey = picture.channels() == 1;
    cv::Mat pixels;
    if (grey) {
        pixels = picture.clone();
    } else {
        cv::cvtColor(picture, pixels, cv::COLOR_BGR2RGB);
    }
    spng_ihdr header{};
    header.width = picture.cols;
    header.height = picture.rows;
    header.bit_depth = 8;
    header.color_type = grey ? SPNG_COLOR_TYPE_GRAYSCALE : SPNG_COLOR_TYPE_TRUECOLOR;
    const Codec codec(spng_ctx_new(SPNG_CTX_ENCODER), spng_ctx_free);
    spng_set_option(codec.get(), SPNG_ENCODE_TO_BUFFER, 1);
    spng_set_option(codec.get(), SPNG_IMG_COMPRESSION_LEVEL, 1);
    spng_set_option(codec.get(), SPNG_FILTER_CHOICE, SPNG_FILTER_CHOICE_SUB);
    spng_set_ihdr(codec.get(), &header);
    int status = spng_encode_image(codec.get(), pixels.data, pixels.total() * pixels.elemSize(), SPNG_FMT_PNG,
                                   SPNG_ENCODE_FINALIZE);
    std::size_t size = 0;
    const std::unique_ptr<void, decltype(&std::free)> bytes(
        status == 0 ? spng_get_png_buffer(codec.get(), &size, &status) : nullptr, std::free);
    if (!bytes) {
        throw Error(spng_strerror(status));
    }
    return {static_cast<const char*>(bytes.get()), size};
}

} // namespace fctf
