#include <fctf/draw.h>

#include <array>
#include <cmath>
#include <string>

#include "geometry.h"
#include "glyphs.h"
#include "painter.h"

namespace fctf {
namespace {

Colour colourOf(int id) {
    // All are light, so that they show on grey video too.
    constexpr std::array<Colour, 6> kPalette{
        {{0, 255, 64}, {255, 176, 0}, {0, 208, 255}, {255, 112, 224}, {255, 255, 0}, {184, 160, 255}}};
    return kPalette[static_cast<std::size_t>(std::max(id, 1) - 1) % kPalette.size()];
}

Colour inkOn(const Colour& ground) {
    const std::uint8_t level = 3 * ground.red + 6 * ground.green + ground.blue > 1100 ? 0 : 255;
    return {level, level, level, ground.alpha};
}

double keptWithin(double centre, double reach, double size) {
    return std::max(std::min(centre, size - reach), reach);
}

} // namespace

Drawing::Drawing(const Cat& cat, int width, int height, const Style& style)
    : picture_(boxOfSize(width, height)), style_(style), colour_(style.colour.value_or(colourOf(cat.id))),
      lineWidth_(style.lineWidth > 0 ? style.lineWidth : std::max(2.0, std::min(width, height) / 200.0)),
      head_(cat.head) {
    const auto& [centre, radius] = cat.head;
    const Point reach{cat.belly.x - centre.x, cat.belly.y - centre.y};
    const double length = distance({}, {reach.x / style.headAspect, reach.y}) / radius;
    if (style.bellies && length > 1) {
        strokes_.push_back(
            {{centre.x + reach.x / length, centre.y + reach.y / length}, cat.belly, lineWidth_ / 2, colour_});
    }
    if (style.bellies) {
        strokes_.push_back({cat.belly, cat.belly, 4 * lineWidth_, colour_});
    }
    if (cat.tilt) {
        // The ends of the line through the eyes. Its middle would hide them.
        const Point up = crownward(*cat.tilt);
        const auto along = [&](double radii) {
            return Point{cat.head.centre.x - radii * cat.head.radius * up.y * style.headAspect,
                         cat.head.centre.y + radii * cat.head.radius * up.x};
        };
        for (const double side : {-1, 1}) {
            strokes_.push_back({along(0.75 * side), along(1.2 * side), lineWidth_, colour_});
        }
    }
    if (style.labels) {
        addLabel(cat);
    }
}

// The label sits on top of the circle as it is displayed, and is kept inside the picture.
void Drawing::addLabel(const Cat& cat) {
    const std::string text = (cat.id > 0 ? std::string("#") + std::to_string(cat.id) + " " : "") +
                             std::to_string(std::lround(100 * cat.score)) + "%";
    const double unit = std::max(1.5, std::min(picture_.right, picture_.bottom) / 240);
    const double advance = 1.55 * kGlyphWidth * unit;
    const double halfLength = (advance * static_cast<double>(text.size() - 1) + kGlyphWidth * unit) / 2;
    const double halfHeight = 0.9 * kGlyphHeight * unit;
    const auto step = [&](const Point& from, double right, double down) {
        const Point stored = Turn(style_.orientation).toStored({right, down});
        return Point{from.x + stored.x * style_.headAspect, from.y + stored.y};
    };
    const Point wanted = step(cat.head.centre, 0, -cat.head.radius - halfHeight);
    const Point corner = step({}, halfLength + halfHeight, halfHeight);
    const Point middle{keptWithin(wanted.x, std::abs(corner.x), picture_.right),
                       keptWithin(wanted.y, std::abs(corner.y), picture_.bottom)};
    strokes_.push_back({step(middle, -halfLength, 0), step(middle, halfLength, 0), 2 * halfHeight, colour_});

    double left = -halfLength;
    for (const char character : text) {
        const auto place = [&](const Point& point) {
            return step(middle, left + point.x * unit, (point.y - kGlyphHeight / 2) * unit);
        };
        for (const std::vector<Point>& line : strokesOf(character)) {
            for (std::size_t i = 1; i < line.size(); ++i) {
                strokes_.push_back({place(line[i - 1]), place(line[i]), 0.9 * unit, inkOn(colour_)});
            }
        }
        left += advance;
    }
}

Box Drawing::extent() const {
    const auto& [centre, radius] = head_;
    const double across = radius * style_.headAspect;
    Box box = grown({centre.x - across, centre.y - radius, centre.x + across, centre.y + radius}, lineWidth_);
    for (const Stroke& stroke : strokes_) {
        box = unionOf(box, grown(boxOf(stroke.from, stroke.to), stroke.width / 2));
    }
    return intersectionOf(
        {std::floor(box.left - 1), std::floor(box.top - 1), std::ceil(box.right + 1), std::ceil(box.bottom + 1)},
        picture_);
}

void Drawing::paint(const Canvas& canvas, const Point& origin) const {
    const auto local = [&](const Point& point) { return Point{point.x - origin.x, point.y - origin.y}; };
    Painter(canvas, colour_, style_)
        .ring(local(head_.centre), head_.radius * style_.headAspect, head_.radius, lineWidth_);
    for (const Stroke& stroke : strokes_) {
        Painter(canvas, stroke.colour, style_).line(local(stroke.from), local(stroke.to), stroke.width);
    }
}

} // namespace fctf
