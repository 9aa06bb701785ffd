#pragma once

#include <vector>

#include <fctf/cat.h>

namespace fctf {

inline constexpr double kGlyphWidth = 4;
inline constexpr double kGlyphHeight = 6;

/// The polylines of a digit, # or %, in a box of that size; none for any other character.
std::vector<std::vector<Point>> strokesOf(char character);

} // namespace fctf
