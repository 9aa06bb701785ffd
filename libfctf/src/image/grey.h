#pragma once

#include <fctf/image.h>

#include "compute/buffer.h"

namespace fctf {

/// The image as full-range 8-bit grey: its own pixels if they are that already, or else a copy in `storage`.
/// Throws an Error if the view is malformed.
GreyView toGrey(const ImageView& image, Buffer<std::uint8_t>& storage);

/// Always a copy. The view must have been checked.
GreyView copyAsGrey(const ImageView& image, Buffer<std::uint8_t>& storage);

inline int componentsOfGrey(const ImageView& image) {
    return image.colourSpace == ColourSpace::Rgb ? 3 : 1;
}

} // namespace fctf
