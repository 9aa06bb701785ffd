#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

#include <fctf/error.h>
#include <fctf/image.h>

#include "buffer.h"

namespace fctf {

/// The two bytes of a sample deeper than 8 bits.
inline unsigned readWord(const std::uint8_t* sample, bool bigEndian) {
    return bigEndian ? sample[0] << 8 | sample[1] : sample[1] << 8 | sample[0];
}

/// Throws unless the library takes images of that size.
inline void checkSize(std::int64_t width, std::int64_t height, const char* what = "the image") {
    if (width < 1 || height < 1) {
        throw Error(what + std::string(" is empty"));
    }
    if (width > kMaxImageSide || height > kMaxImageSide || width * height > kMaxImagePixels) {
        throw Error(what + std::string(" is ") + std::to_string(width) + "x" + std::to_string(height) +
                    " pixels; the limits are " + std::to_string(kMaxImageSide) + " on a side and " +
                    std::to_string(kMaxImagePixels / 1'000'000) + " million in all");
    }
}

/// Throws unless the first `components` components of the image describe pixels that can be read.
template <typename Byte> void checkLayout(const BasicImage<Byte>& image, int components) {
    checkSize(image.width, image.height);
    for (int i = 0; i < components; ++i) {
        const BasicComponent<Byte>& component = image.components[i];
        const int bytes = component.depth > 8 ? 2 : 1;
        const int subsampling = image.colourSpace == ColourSpace::Yuv && i > 0 ? 2 : 0;
        if (component.data == nullptr) {
            throw Error("the image has no pixel data");
        }
        if (component.depth < 8 || component.shift < 0 || component.depth + component.shift > 8 * bytes) {
            throw Error("the image's samples must have 8 to 16 bits");
        }
        if (component.subsamplingX < 0 || component.subsamplingX > subsampling || component.subsamplingY < 0 ||
            component.subsamplingY > subsampling) {
            throw Error("only the image's chroma may be subsampled, by at most 4");
        }
        const std::ptrdiff_t lastSample = (image.width - 1) >> component.subsamplingX;
        if (component.sampleStride < bytes ||
            std::abs(component.rowStride) < lastSample * component.sampleStride + bytes) {
            throw Error("the image's strides are too short for its width");
        }
    }
}

/// The image as 8-bit grey, in its own range: its own pixels if they are that already, or else a copy in `storage`,
/// made on the threads of the current arena. Throws an Error if the view is malformed.
GreyView toGrey(const ImageView& image, Buffer<std::uint8_t>& storage);

/// Always a copy. The view must have been checked.
GreyView copyAsGrey(const ImageView& image, Buffer<std::uint8_t>& storage);

inline int componentsOfGrey(const ImageView& image) {
    return image.colourSpace == ColourSpace::Rgb ? 3 : 1;
}

} // namespace fctf
