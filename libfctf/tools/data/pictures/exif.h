#pragma once

#include <string_view>

#include <fctf/image.h>

// What must be done to display a picture. Where nothing says, it is upright.
namespace fctf {

/// EXIF and TIFF count the orientations from 1 to 8.
Orientation orientationOfCode(unsigned code);

/// The contents of a file's EXIF segment or chunk.
Orientation orientationInExif(std::string_view chunk);

} // namespace fctf
