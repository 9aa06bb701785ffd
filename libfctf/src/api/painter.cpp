#include "painter.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "geometry.h"
#include "grey.h"

namespace fctf {
namespace {

constexpr int kRowsAhead = 12;

struct Interval {
    double low = 0;
    double high = 0;
};

// A shape gives its distance from a point, negative inside; and the rows, and the one or two stretches of a
// row, that come within `margin` of it, so that painting costs no more than its outline.
struct Ring {
    Point centre;
    Point radii;
    double halfWidth = 0;

    [[nodiscard]] double distanceTo(const Point& point) const {
        const Point offset{point.x - centre.x, point.y - centre.y};
        if (radii.x == radii.y) {
            return std::abs(distance({}, offset) - radii.x) - halfWidth;
        }
        const Point unit{offset.x / radii.x, offset.y / radii.y};
        const double level = distance({}, unit);
        const double slope = distance({}, {unit.x / radii.x, unit.y / radii.y});
        return (slope > 0 ? std::abs(level - 1) * level / slope : std::min(radii.x, radii.y)) - halfWidth;
    }

    [[nodiscard]] Interval rows(double margin) const {
        return {centre.y - radii.y - halfWidth - margin, centre.y + radii.y + halfWidth + margin};
    }

    [[nodiscard]] std::array<Interval, 2> columns(double y, double margin) const {
        const double growth = (halfWidth + margin) / std::min(radii.x, radii.y);
        const double height = (y - centre.y) / radii.y;
        const auto reach = [&](double scale) {
            return radii.x * std::sqrt(std::max(0.0, scale * scale - height * height));
        };
        const double outer = reach(1 + growth);
        const double inner = reach(std::max(0.0, 1 - growth));
        return {{{centre.x - outer, centre.x - inner}, {centre.x + inner, centre.x + outer}}};
    }
};

struct Segment {
    Point from;
    Point to;
    double halfWidth = 0;
    double perSquaredLength = 1 / std::max(distance(from, to) * distance(from, to), 1e-9);

    [[nodiscard]] Point at(double share) const {
        share = std::clamp(share, 0.0, 1.0);
        return {from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)};
    }

    [[nodiscard]] double distanceTo(const Point& point) const {
        const Point along{to.x - from.x, to.y - from.y};
        return distance(point, at(((point.x - from.x) * along.x + (point.y - from.y) * along.y) * perSquaredLength)) -
               halfWidth;
    }

    [[nodiscard]] Interval rows(double margin) const {
        return {std::min(from.y, to.y) - halfWidth - margin, std::max(from.y, to.y) + halfWidth + margin};
    }

    [[nodiscard]] std::array<Interval, 2> columns(double y, double margin) const {
        const double reach = halfWidth + margin;
        const double rise = to.y - from.y;
        const bool level = std::abs(rise) < 1;
        const double first = level ? from.x : at((y - reach - from.y) / rise).x;
        const double second = level ? to.x : at((y + reach - from.y) / rise).x;
        return {{{std::min(first, second) - reach, std::max(first, second) + reach}, {}}};
    }
};

// The first sample whose centre is at or after `position`.
int sampleAt(double position, double samplesPerPixel, int samples) {
    const double sample = position * samplesPerPixel - 0.5;
    // Counted back from the end, the conversion rounds up; std::ceil is a library call on older processors.
    return sample > 0 ? samples - static_cast<int>(std::max(samples - sample, 0.0)) : 0;
}

inline void blend(const BasicComponent<std::uint8_t>& component, std::uint8_t* sample, double ink, double share) {
    const auto mixed = [&](unsigned old) { return static_cast<unsigned>(std::lrint(old + share * (ink - old))); };
    if (component.depth == 8) {
        *sample = static_cast<std::uint8_t>(mixed(*sample));
        return;
    }
    const unsigned word = mixed(readWord(sample, component.bigEndian) >> component.shift) << component.shift;
    sample[component.bigEndian ? 1 : 0] = static_cast<std::uint8_t>(word);
    sample[component.bigEndian ? 0 : 1] = static_cast<std::uint8_t>(word >> 8);
}

} // namespace

Painter::Painter(const Canvas& canvas, const Colour& colour, const Style& style)
    : width_(canvas.width), height_(canvas.height), opacity_(colour.alpha / 255.0) {
    const int components = canvas.colourSpace == ColourSpace::Grey ? 1 : 3;
    checkLayout(canvas, components);
    const double red = colour.red / 255.0;
    const double green = colour.green / 255.0;
    const double blue = colour.blue / 255.0;
    const double luma = style.lumaRed * red + (1 - style.lumaRed - style.lumaBlue) * green + style.lumaBlue * blue;
    const bool rgb = canvas.colourSpace == ColourSpace::Rgb;
    const std::array<double, 3> levels =
        rgb ? std::array{red, green, blue}
            : std::array{luma, (blue - luma) / (2 - 2 * style.lumaBlue), (red - luma) / (2 - 2 * style.lumaRed)};
    for (int i = 0; i < components; ++i) {
        const bool chroma = !rgb && i > 0;
        const double unit = 1 << (canvas.components[i].depth - 8);
        const double top = 256 * unit - 1;
        const double limitedZero = chroma ? 128 : 16;
        const double limitedSpan = chroma ? 224 : 219;
        const double fullZero = chroma ? 128 : 0;
        const double ink =
            canvas.limitedRange ? (limitedZero + limitedSpan * levels[i]) * unit : fullZero * unit + top * levels[i];
        layers_.push_back({canvas.components[i], std::min(ink, top)});
    }
    if (canvas.alpha.data != nullptr) {
        checkLayout(Canvas{.width = width_, .height = height_, .components = {canvas.alpha}}, 1);
        layers_.push_back({canvas.alpha, (1 << canvas.alpha.depth) - 1.0});
    }
}

// The shape and the layer are copies, so that the compiler knows that writing bytes cannot change them.
template <typename Shape> void Painter::paint(const Shape shape) const {
    for (const Layer& layer : layers_) {
        const auto [component, ink] = layer;
        const int across = 1 << component.subsamplingX;
        const int down = 1 << component.subsamplingY;
        const int width = (width_ + across - 1) / across;
        const int height = (height_ + down - 1) / down;
        const Point density{1.0 / across, 1.0 / down};
        const double sharpness = std::min(density.x, density.y);
        const double margin = 0.5 / sharpness;
        const Interval rows = shape.rows(margin);
        for (int y = sampleAt(rows.low, density.y, height), last = sampleAt(rows.high, density.y, height); y < last;
             ++y) {
            std::uint8_t* row = component.data + y * component.rowStride;
            // An outline meets a new cache line in every row.
            const std::uint8_t* later = row + std::min(kRowsAhead, last - 1 - y) * component.rowStride;
            const double centreY = (y + 0.5) * down;
            for (const auto& [left, right] : shape.columns(centreY, margin)) {
                std::ptrdiff_t x = sampleAt(left, density.x, width);
                __builtin_prefetch(later + std::min<std::ptrdiff_t>(x, width - 1) * component.sampleStride);
                for (const int end = sampleAt(right, density.x, width); x < end; ++x) {
                    const double cover =
                        0.5 - shape.distanceTo({(static_cast<double>(x) + 0.5) * across, centreY}) * sharpness;
                    blend(component, row + x * component.sampleStride, ink,
                          cover > 0 ? std::min(cover, 1.0) * opacity_ : 0);
                }
            }
        }
    }
}

void Painter::ring(const Point& centre, double radiusX, double radiusY, double lineWidth) const {
    paint(Ring{centre, {radiusX, radiusY}, lineWidth / 2});
}

void Painter::line(const Point& from, const Point& to, double lineWidth) const {
    paint(Segment{from, to, lineWidth / 2});
}

} // namespace fctf
