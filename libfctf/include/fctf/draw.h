#pragma once

#include <cstdint>
#include <span>

#include <fctf/cat.h>
#include <fctf/export.h>
#include <fctf/image.h>

namespace fctf {

struct Colour {
    std::uint8_t red = 0;
    std::uint8_t green = 0;
    std::uint8_t blue = 0;
    std::uint8_t alpha = 255;
};

struct Style {
    Colour colour{0, 255, 64};
    /// In pixels. With 0, it follows the canvas's size.
    double lineWidth = 0;
    /// A head's width over its height on the canvas: 1 unless the picture has been squeezed.
    double headAspect = 1;
    /// The shares of red and blue in a YUV canvas's luma. The default is BT.601.
    double lumaRed = 0.299;
    double lumaBlue = 0.114;
};

/// Draws each head's circle, each belly's dot and a line between them, anti-aliased.
/// Throws an Error if the canvas is malformed.
FCTF_API void draw(std::span<const Cat> cats, const Canvas& canvas, const Style& style = {});

} // namespace fctf
