#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace fctf {

/// The largest image that the library accepts.
inline constexpr int kMaxImageSide = 32768;
inline constexpr int kMaxImagePixels = 300'000'000;

/// Full-range 8-bit grey pixels, owned by the caller.
struct GreyView {
    const std::uint8_t* data = nullptr;
    int width = 0;
    int height = 0;
    /// Bytes from one row to the next; negative for a picture stored bottom-up.
    std::ptrdiff_t stride = 0;
};

/// What must be done to a stored picture to display it.
enum class Orientation {
    Upright,
    Clockwise,
    HalfTurn,
    Anticlockwise,
    /// Left and right are exchanged.
    Mirror,
    /// Top and bottom are exchanged.
    Flip,
    /// Mirrored in the diagonal from the top left.
    Transpose,
    /// Mirrored in the diagonal from the top right.
    Transverse,
};

enum class ColourSpace { Grey, Yuv, Rgb };

/// Where the samples of one colour component lie, and how they are packed.
template <typename Byte> struct BasicComponent {
    /// The sample of the top left pixel.
    Byte* data = nullptr;
    std::ptrdiff_t rowStride = 0;
    /// Bytes from one sample to the next in a row.
    int sampleStride = 1;
    /// From 8 to 16. Samples deeper than 8 bits take two bytes.
    int depth = 8;
    /// Unused bits below the value, as in P010.
    int shift = 0;
    bool bigEndian = false;
    /// Each sample covers 2^subsamplingX by 2^subsamplingY pixels. Only chroma may be subsampled.
    int subsamplingX = 0;
    int subsamplingY = 0;
};

/// Planar or packed pixels of any usual format, owned by the caller.
template <typename Byte> struct BasicImage {
    int width = 0;
    int height = 0;
    ColourSpace colourSpace = ColourSpace::Grey;
    /// Black is 16 and white 235, as in most video, in place of 0 and 255.
    bool limitedRange = false;
    /// Grey; Y, U and V; or R, G and B. Detection does not read U and V.
    std::array<BasicComponent<Byte>, 3> components{};
    /// If it has data, drawing makes what it covers opaque. Detection does not read it.
    BasicComponent<Byte> alpha{};
};

using ImageView = BasicImage<const std::uint8_t>;
using Canvas = BasicImage<std::uint8_t>;

inline ImageView imageOf(const GreyView& grey) {
    ImageView image{.width = grey.width, .height = grey.height};
    image.components[0] = {.data = grey.data, .rowStride = grey.stride};
    return image;
}

} // namespace fctf
