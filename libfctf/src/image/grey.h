#pragma once

#include <fctf/image.h>

#include "compute/buffer.h"

namespace fctf {

/// The image as 8-bit grey, in its own range: its own pixels if they are that already, or else a copy in `storage`,
/// made on the threads of the current arena. Throws an Error if the view is malformed.
GreyView toGrey(const ImageView& image, Buffer<std::uint8_t>& storage);

/// Always a copy. The view must have been checked.
GreyView copyAsGrey(const ImageView& image, Buffer<std::uint8_t>& storage);

inline int componentsOfGrey(const ImageView& image) {
    return image.colourSpace == ColourSpace::Rgb ? 3 : 1;
}

} // namespace fctf
