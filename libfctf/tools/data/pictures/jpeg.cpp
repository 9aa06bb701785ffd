#include "pictures/jpeg.h"

#include <array>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include <jpeglib.h>

#include <jerror.h>
#include <opencv2/imgproc.hpp>

#include "grey.h"

namespace fctf {
namespace {

// Each scan of a progressive picture is a pass over all of it, however few its bytes.
constexpr int kMaxScans = 500;

// An exception cannot pass through libjpeg's frames on every processor, so its errors jump out of them first.
struct Errors : jpeg_error_mgr {
    std::jmp_buf escape{};
    bool endReached = false;
    bool tooManyScans = false;
};

Errors& errorsOf(j_common_ptr codec) {
    return *static_cast<Errors*>(codec->err);
}

[[noreturn]] void fail(j_common_ptr codec) {
    std::longjmp(errorsOf(codec).escape, 1);
}

// Cameras write files with harmless faults, such as no end marker. After these, though, libjpeg makes up pixels.
void failIfPixelsAreLost(j_common_ptr codec, int /*level*/) {
    const int code = codec->err->msg_code;
    if (code == JWRN_JPEG_EOF) {
        errorsOf(codec).endReached = true;
        // Only of one Huffman-coded scan does it go on to say whether anything was missing.
        const auto* decoder = reinterpret_cast<j_decompress_ptr>(codec);
        if (decoder->arith_code != 0 || decoder->comps_in_scan < decoder->num_components ||
            decoder->progressive_mode != 0) {
            fail(codec);
        }
    }
    if (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC) {
        fail(codec);
    }
}

void countScans(j_common_ptr codec) {
    if (reinterpret_cast<j_decompress_ptr>(codec)->input_scan_number > kMaxScans) {
        errorsOf(codec).tooManyScans = true;
        fail(codec);
    }
}

template <typename State> class Codec : public State {
public:
    Codec() : State{} {
        this->err = jpeg_std_error(&errors_);
        errors_.error_exit = fail;
        errors_.emit_message = failIfPixelsAreLost;
    }
    Codec(const Codec&) = delete;
    Codec& operator=(const Codec&) = delete;
    ~Codec() { jpeg_destroy(common()); }

    /// The calls may hold nothing that has a destructor.
    template <typename Calls> void run(const Calls& calls) {
        if (setjmp(errors_.escape) != 0) {
            std::array<char, JMSG_LENGTH_MAX> cause{};
            errors_.format_message(common(), cause.data());
            throw Error(errors_.tooManyScans ? cv::format("the picture has over the limit of %d scans", kMaxScans)
                        : errors_.endReached ? "the picture is cut short"
                                             : cv::format("the picture is damaged (%s)", cause.data()));
        }
        calls();
    }

private:
    j_common_ptr common() { return reinterpret_cast<j_common_ptr>(static_cast<State*>(this)); }

    Errors errors_{};
};

// Inks are stored inverted, as Adobe's programs write them.
cv::Mat fromInks(const cv::Mat& cmyk, Colours colours) {
    cv::Mat picture(cmyk.size(), CV_8UC3);
    cv::Mat black(cmyk.size(), CV_8UC3);
    cv::mixChannels(std::vector{cmyk}, std::vector{picture, black}, {0, 0, 1, 1, 2, 2, 3, 3, 3, 4, 3, 5});
    cv::cvtColor(picture.mul(black, 1.0 / 255), picture,
                 colours == Colours::Grey ? cv::COLOR_RGB2GRAY : cv::COLOR_RGB2BGR);
    return picture;
}

} // namespace

cv::Mat decodeJpeg(std::string_view file, Colours colours) {
    Codec<jpeg_decompress_struct> codec;
    jpeg_progress_mgr progress{countScans, 0, 0, 0, 0};
    codec.run([&] {
        jpeg_create_decompress(&codec);
        codec.progress = &progress;
        jpeg_mem_src(&codec, reinterpret_cast<const unsigned char*>(file.data()), file.size());
        jpeg_read_header(&codec, TRUE);
    });
    checkSize(codec.image_width, codec.image_height);
    const int channels = codec.num_components == 4 ? 4 : colours == Colours::Grey ? 1 : 3;
    codec.out_color_space = channels == 4 ? JCS_CMYK : channels == 1 ? JCS_GRAYSCALE : JCS_EXT_BGR;
    cv::Mat pixels(static_cast<int>(codec.image_height), static_cast<int>(codec.image_width), CV_8UC(channels));
    codec.run([&] {
        jpeg_start_decompress(&codec);
        for (int y = 0; y < pixels.rows; ++y) {
            JSAMPROW row = pixels.ptr(y);
            jpeg_read_scanlines(&codec, &row, 1);
        }
    });
    return channels == 4 ? fromInks(pixels, colours) : pixels;
}

std::string encodeJpeg(const cv::Mat& picture, int quality) {
    Codec<jpeg_compress_struct> codec;
    unsigned char* bytes = nullptr;
    unsigned long size = 0;
    codec.run([&] {
        jpeg_create_compress(&codec);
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
    });
    const std::unique_ptr<unsigned char, decltype(&std::free)> owner(bytes, std::free);
    return {reinterpret_cast<const char*>(bytes), size};
}

} // namespace fctf
