#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include <jpeglib.h>

#include <jerror.h>

#include <fctf/error.h>

#include "pictures/codec.h"
#include "pictures/exif.h"

namespace fctf {
namespace {

// Each scan of a progressive picture is a pass over all of it, however few its bytes.
constexpr int kMaxScans = 500;

[[noreturn]] void fail(j_common_ptr codec) {
    if (codec->err->msg_code == JWRN_JPEG_EOF) {
        rejectCutShort();
    }
    std::array<char, JMSG_LENGTH_MAX> cause{};
    codec->err->format_message(codec, cause.data());
    rejectDamaged(cause.data());
}

// Cameras write files with harmless faults. After these warnings, though, libjpeg makes up pixels.
void failIfPixelsAreLost(j_common_ptr codec, int /*level*/) {
    const int code = codec->err->msg_code;
    if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC) {
        fail(codec);
    }
}

void countScans(j_common_ptr codec) {
    if (reinterpret_cast<j_decompress_ptr>(codec)->input_scan_number > kMaxScans) {
        throw Error("the picture has over the limit of " + std::to_string(kMaxScans) + " scans");
    }
}

/// A compressor or decompressor whose errors are thrown.
template <typename State> struct Codec : State {
    Codec() : State{} {
        this->err = jpeg_std_error(&errors);
        errors.error_exit = fail;
        errors.emit_message = failIfPixelsAreLost;
    }
    Codec(const Codec&) = delete;
    Codec& operator=(const Codec&) = delete;
    ~Codec() { jpeg_destroy(reinterpret_cast<j_common_ptr>(static_cast<State*>(this))); }

    jpeg_error_mgr errors{};
};

// XMP has the same marker.
Orientation orientationAmong(jpeg_saved_marker_ptr marker) {
    for (; marker != nullptr; marker = marker->next) {
        const std::string_view segment(reinterpret_cast<const char*>(marker->data), marker->data_length);
        if (segment.starts_with("Exif")) {
            return orientationInExif(segment);
        }
    }
    return Orientation::Upright;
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
    Codec<jpeg_decompress_struct> codec;
    jpeg_create_decompress(&codec);
    jpeg_progress_mgr progress{countScans, 0, 0, 0, 0};
    codec.progress = &progress;
    jpeg_mem_src(&codec, bytesOf(file), file.size());
    jpeg_save_markers(&codec, JPEG_APP0 + 1, 0xffff);
    jpeg_read_header(&codec, TRUE);
    const bool inks = codec.num_components == 4;
    codec.out_color_space = inks ? JCS_CMYK : wanted == Colours::Grey ? JCS_GRAYSCALE : JCS_RGB;
    cv::Mat pixels = roomFor(codec.image_width, codec.image_height, inks ? 4 : wanted == Colours::Grey ? 1 : 3);
    jpeg_start_decompress(&codec);
    for (int y = 0; y < pixels.rows; ++y) {
        JSAMPROW row = pixels.ptr(y);
        jpeg_read_scanlines(&codec, &row, 1);
    }
    return {inks ? rgbOfInks(pixels) : pixels, orientationAmong(codec.marker_list)};
}

std::string encodeJpeg(const cv::Mat& picture, int quality) {
    Codec<jpeg_compress_struct> codec;
    jpeg_create_compress(&codec);
    unsigned char* bytes = nullptr;
    unsigned long size = 0;
    jpeg_mem_dest(&codec, &bytes, &size);
    codec.image_width = picture.cols;
    codec.image_height = picture.rows;
    codec.input_components = picture.channels();
    codec.in_color_space = picture.channels() == 1 ? JCS_GRAYSCALE : JCS_EXT_BGR;
    jpeg_set_defaults(&codec);
    jpeg_set_quality(&codec, quality, TRUE);
    jpeg_start_compress(&codec, TRUE);
    for (int y = 0; y < picture.rows; ++y) {
        auto* row = const_cast<JSAMPROW>(picture.ptr(y));
        jpeg_write_scanlines(&codec, &row, 1);
    }
    jpeg_finish_compress(&codec);
    const std::unique_ptr<unsigned char, decltype(&std::free)> owner(bytes, std::free);
    return {reinterpret_cast<const char*>(bytes), size};
}

} // namespace fctf
