#include "settings/mask_file.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include <stb/stb_image.h>

#include <fctf/error.h>

namespace fctf::gst {
namespace {

constexpr std::int64_t kMaxPixels = std::int64_t{8192} * 8192;

// Black is at most this share of the brightest level, so that a mask may be painted over a snapshot.
constexpr int kBlackDivisor = 16;

Mask decode(std::FILE* stream, std::uintmax_t fileSize) {
    Mask mask;
    int channels = 0;
    const bool isPnm = std::ungetc(std::getc(stream), stream) == 'P';
    if (stbi_info_from_file(stream, &mask.width, &mask.height, &channels) == 0) {
        throw Error("not a PNG or binary PGM picture");
    }
    const std::int64_t count = std::int64_t{mask.width} * mask.height;
    if (count < 1 || count > kMaxPixels) {
        throw Error("a mask must have from one pixel to as many as 8192x8192");
    }
    // The decoder would leave the missing pixels of a PGM file undefined.
    if (isPnm && fileSize <= static_cast<std::uintmax_t>(count * channels)) {
        throw Error("the picture is cut short");
    }
    const std::unique_ptr<stbi_us, decltype(&stbi_image_free)> pixels(
        stbi_load_from_file_16(stream, &mask.width, &mask.height, &channels, 0), stbi_image_free);
    if (!pixels) {
        throw Error("the picture is damaged");
    }
    // What is transparent counts as white.
    const bool hasAlpha = channels % 2 == 0;
    std::vector<std::uint16_t> levels(count);
    for (std::int64_t i = 0; i < count; ++i) {
        const stbi_us* pixel = pixels.get() + i * channels;
        levels[i] = hasAlpha && pixel[channels - 1] < 0x8000
                        ? 0xffff
                        : *std::max_element(pixel, pixel + channels - (hasAlpha ? 1 : 0));
    }
    const int brightest = std::ranges::max(levels);
    if (brightest == 0) {
        throw Error("the mask is all black, which leaves nothing to search");
    }
    mask.pixels.resize(count);
    std::ranges::transform(levels, mask.pixels.begin(), [&](int level) { return level > brightest / kBlackDivisor; });
    return mask;
}

} // namespace

Mask readMask(const std::string& file) try {
    const std::uintmax_t size = std::filesystem::file_size(file);
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(file.c_str(), "rbe"), std::fclose);
    if (!stream) {
        throw std::system_error(errno, std::generic_category());
    }
    return decode(stream.get(), size);
} catch (const std::system_error& error) {
    throw Error(file + ": " + error.code().message());
} catch (const Error& error) {
    throw Error(file + ": " + error.what());
}

} // namespace fctf::gst
