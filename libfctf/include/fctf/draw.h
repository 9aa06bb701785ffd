#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <fctf/cat.h>
#include <fctf/export.h>
#include <fctf/image.h>
#include <fctf/report.h>

namespace fctf {

struct Colour {
    std::uint8_t red = 0;
    std::uint8_t green = 0;
    std::uint8_t blue = 0;
    std::uint8_t alpha = 255;
};

struct Style {
    /// With none, each id has its own.
    std::optional<Colour> colour{};
    /// In pixels. With 0, it follows the picture's size.
    double lineWidth = 0;
    /// Whether to write each cat's name or id and its score, and each zone's name.
    bool labels = true;
    /// A head's width over its height in the picture: 1 unless its pixels are not square.
    double headAspect = 1;
    /// How the picture will be turned for display, so that labels read upright there.
    Orientation orientation = Orientation::Upright;
    /// The shares of red and blue in a YUV canvas's luma. The default is BT.601.
    double lumaRed = 0.299;
    double lumaBlue = 0.114;
    /// Whether to draw the belly.
    bool bellies = true;
    /// Whether to draw the body's box.
    bool boxes = false;
    /// Whether to outline a report's zones.
    bool zones = true;
    /// Whether to shade what a report's region and mask leave out.
    bool leftOut = false;
};

/// Marks for a picture of a given size. Any number of threads may draw at once.
class FCTF_API Drawing {
public:
    /// The head's circle with two ticks for its tilt, the belly's dot, a line between them, and a label.
    /// A head that is only guessed has a dashed circle and no ticks.
    Drawing(const Cat& cat, int width, int height, const Style& style = {});
    /// The outline and the name of a zone whose corners are in pixels.
    Drawing(const Zone& zone, int width, int height, const Style& style = {});
    /// A shade over these parts.
    Drawing(const std::vector<Box>& leftOut, int width, int height, const Style& style = {});

    /// The whole pixels of the picture that it may touch.
    [[nodiscard]] Box extent() const;

    /// Paints it, anti-aliased, on a canvas whose top left is at `origin` of the picture.
    /// Throws an Error if the canvas is malformed.
    void paint(const Canvas& canvas, const Point& origin = {}) const;

private:
    class State;
    std::shared_ptr<const State> state_;
};

/// A report's shade, zones and cats, in the order in which to paint them. The report's headAspect and orientation
/// replace the style's.
FCTF_API std::vector<Drawing> drawingsOf(const FrameReport& report, Style style = {});

inline void draw(const FrameReport& report, const Canvas& canvas, const Style& style = {}) {
    for (const Drawing& drawing : drawingsOf(report, style)) {
        drawing.paint(canvas);
    }
}

#ifdef __cpp_lib_span
using Cats = std::span<const Cat>;
#else
using Cats = const std::vector<Cat>&;
#endif

inline void draw(Cats cats, const Canvas& canvas, const Style& style = {}) {
    for (const Cat& cat : cats) {
        Drawing(cat, canvas.width, canvas.height, style).paint(canvas);
    }
}

} // namespace fctf
