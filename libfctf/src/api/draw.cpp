// Cairo turns each mark into coverage, which is then blended straight into the canvas's samples. So every layout is
// drawn alike, and no pixel is converted, or touched unless a mark covers it.

#include <fctf/draw.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include <cairo.h>

#include "geometry.h"
#include "grey.h"
#include "lettering.h"

namespace fctf {
namespace {

constexpr int kCell = Coverage::kCell;
// Bounds the memory that a mark takes. Cairo's surfaces are also smaller than the largest picture.
constexpr int kTile = 1024;
// Cairo's coordinates have 24 bits before the point.
constexpr double kFarthest = 1 << 22;
// Full coverage times full opacity. A sample of 16 bits times this still fits in 32.
constexpr unsigned kFull = 255 * 255;
constexpr int kDashes = 12;
constexpr Colour kZoneColour{255, 255, 255};
// Red shows on a night picture too, where black would not.
constexpr Colour kShade{128, 0, 0, 128};

/// A shape in one colour. Each has its own bounds, so that the space between a cat's marks costs nothing.
struct Mark {
    Box bounds;
    Colour colour;
    std::function<void(cairo_t*)> trace;
};

/// A component of a canvas, and its sample value for a colour.
struct Ink {
    BasicComponent<std::uint8_t> component;
    unsigned level = 0;
};

std::vector<Ink> inksOf(const Canvas& canvas, const Colour& colour, const Style& style) {
    const double red = colour.red / 255.0;
    const double green = colour.green / 255.0;
    const double blue = colour.blue / 255.0;
    const double luma = style.lumaRed * red + (1 - style.lumaRed - style.lumaBlue) * green + style.lumaBlue * blue;
    const bool rgb = canvas.colourSpace == ColourSpace::Rgb;
    const std::array<double, 3> shares =
        rgb ? std::array{red, green, blue}
            : std::array{luma, (blue - luma) / (2 - 2 * style.lumaBlue), (red - luma) / (2 - 2 * style.lumaRed)};
    std::vector<Ink> inks;
    for (int i = 0; i < (canvas.colourSpace == ColourSpace::Grey ? 1 : 3); ++i) {
        const bool chroma = !rgb && i > 0;
        const double unit = 1 << (canvas.components[i].depth - 8);
        const double top = 256 * unit - 1;
        const double zero = (chroma ? 128 : canvas.limitedRange ? 16 : 0) * unit;
        const double span = canvas.limitedRange ? (chroma ? 224 : 219) * unit : top;
        inks.push_back(
            {canvas.components[i], static_cast<unsigned>(std::lround(std::clamp(zero + span * shares[i], 0.0, top)))});
    }
    if (canvas.alpha.data != nullptr) {
        inks.push_back({canvas.alpha, (1U << canvas.alpha.depth) - 1});
    }
    return inks;
}

/// A square of coverage that is not empty, its place on the canvas, and the size of the canvas from there on.
struct Cell {
    std::array<std::array<std::uint8_t, kCell>, kCell> cover;
    int left;
    int top;
    int width;
    int height;
};

// A subsampled component takes the mean coverage of its pixels. The cell and the ink are copies, so that the compiler
// knows that writing bytes cannot change them.
void blendCell(const Cell cell, const Ink ink, int opacity, auto shiftX, auto shiftY, auto deep) {
    const BasicComponent<std::uint8_t>& component = ink.component;
    for (int y = 0; y < kCell && y < cell.height; y += 1 << shiftY) {
        std::uint8_t* sample = component.data + ((cell.top + y) >> shiftY) * component.rowStride +
                               static_cast<std::ptrdiff_t>(cell.left >> shiftX) * component.sampleStride;
        for (int x = 0; x < kCell && x < cell.width; x += 1 << shiftX) {
            int sum = 0;
            for (int i = 0; i < 1 << (shiftX + shiftY); ++i) {
                sum += cell.cover[y + (i >> shiftX)][x + i % (1 << shiftX)];
            }
            const unsigned share = sum * opacity >> (shiftX + shiftY);
            const auto mixed = [&](unsigned old) {
                return (old * (kFull - share) + ink.level * share + kFull / 2) / kFull;
            };
            std::uint8_t* at = sample + static_cast<std::ptrdiff_t>(x >> shiftX) * component.sampleStride;
            if (!deep) {
                *at = static_cast<std::uint8_t>(mixed(*at));
            } else if (share > 0) {
                const unsigned word = mixed(readWord(at, component.bigEndian) >> component.shift) << component.shift;
                at[component.bigEndian ? 1 : 0] = static_cast<std::uint8_t>(word);
                at[component.bigEndian ? 0 : 1] = static_cast<std::uint8_t>(word >> 8);
            }
        }
    }
}

std::vector<Cell> cellsOf(const Coverage& coverage, int left, int top, const Canvas& canvas) {
    std::vector<Cell> cells;
    for (int y = 0; y < coverage.height; y += kCell) {
        for (int x = 0; x < coverage.width; x += kCell) {
            std::array<std::uint32_t, kCell> rows{};
            for (int i = 0; i < kCell; ++i) {
                std::memcpy(&rows[i], &coverage.pixels[(y + i) * coverage.width + x], kCell);
            }
            if ((rows[0] | rows[1] | rows[2] | rows[3]) != 0) {
                cells.push_back({std::bit_cast<decltype(Cell::cover)>(rows), left + x, top + y, canvas.width - left - x,
                                 canvas.height - top - y});
            }
        }
    }
    return cells;
}

void blend(std::span<const Cell> cells, const Ink& ink, int opacity) {
    const auto blendAll = [&](auto... layout) {
        for (const Cell& cell : cells) {
            blendCell(cell, ink, opacity, layout...);
        }
    };
    // The commonest layouts are given as constants.
    const BasicComponent<std::uint8_t>& component = ink.component;
    const auto is = [&](int shift) {
        return component.depth == 8 && component.subsamplingX == shift && component.subsamplingY == shift;
    };
    if (constexpr std::integral_constant<int, 0> kWhole; is(0)) {
        blendAll(kWhole, kWhole, std::false_type());
    } else if (constexpr std::integral_constant<int, 1> kHalved; is(1)) {
        blendAll(kHalved, kHalved, std::false_type());
    } else {
        blendAll(component.subsamplingX, component.subsamplingY, component.depth > 8);
    }
}

Box wholePixelsOf(const Box& box) {
    return {std::floor(box.left), std::floor(box.top), std::ceil(box.right), std::ceil(box.bottom)};
}

void paintMark(const Mark& mark, const Canvas& canvas, const Point& origin, const Style& style) {
    const Box& bounds = mark.bounds;
    const Box area = intersectionOf(wholePixelsOf({bounds.left - origin.x, bounds.top - origin.y,
                                                   bounds.right - origin.x, bounds.bottom - origin.y}),
                                    boxOfSize(canvas.width, canvas.height));
    if (areaOf(area) == 0) {
        return;
    }
    const std::vector<Ink> inks = inksOf(canvas, mark.colour, style);
    const auto right = static_cast<int>(area.right);
    const auto bottom = static_cast<int>(area.bottom);
    for (int top = static_cast<int>(area.top) / kCell * kCell; top < bottom; top += kTile) {
        for (int left = static_cast<int>(area.left) / kCell * kCell; left < right; left += kTile) {
            const Coverage coverage(std::min(kTile, right - left), std::min(kTile, bottom - top), [&](cairo_t* cairo) {
                cairo_translate(cairo, -origin.x - left, -origin.y - top);
                mark.trace(cairo);
            });
            const std::vector<Cell> cells = cellsOf(coverage, left, top, canvas);
            for (const Ink& ink : inks) {
                blend(cells, ink, mark.colour.alpha);
            }
        }
    }
}

void strokeLine(cairo_t* cairo, const Point& from, const Point& to, double width) {
    cairo_move_to(cairo, from.x, from.y);
    cairo_line_to(cairo, to.x, to.y);
    cairo_set_line_width(cairo, width);
    cairo_set_line_cap(cairo, CAIRO_LINE_CAP_ROUND);
    cairo_stroke(cairo);
}

Colour colourOf(int id) {
    // All are light, so that they show on grey video too.
    constexpr std::array<Colour, 6> kPalette{
        {{0, 255, 64}, {255, 176, 0}, {0, 208, 255}, {255, 112, 224}, {255, 255, 0}, {184, 160, 255}}};
    return kPalette[static_cast<std::size_t>(std::max(id, 1) - 1) % kPalette.size()];
}

Colour legibleOn(const Colour& ground) {
    const std::uint8_t level = 3 * ground.red + 6 * ground.green + ground.blue > 1100 ? 0 : 255;
    return {level, level, level, ground.alpha};
}

std::string labelOf(const Cat& cat) {
    const std::string score = std::to_string(std::lround(100 * cat.score)) + "%";
    if (!cat.name.empty()) {
        return cat.name + " " + score;
    }
    return cat.id > 0 ? std::string("#") + std::to_string(cat.id) + " " + score : score;
}

} // namespace

/// Marks of one colour, in the order in which they are painted.
class Drawing::State {
public:
    State(const Cat& cat, const Box& picture, const Style& style)
        : State(picture, style, style.colour.value_or(colourOf(cat.id))) {
        if (style.boxes) {
            const auto [left, top, right, bottom] = boxAround(cat, style.headAspect);
            addOutline(std::array<Point, 4>{{{left, top}, {right, top}, {right, bottom}, {left, bottom}}});
        }
        addCircle(cat.head, !cat.headSeen);
        if (cat.headSeen && cat.tilt) {
            addTicks(cat.head, *cat.tilt);
        }
        if (style.bellies) {
            addBelly(cat.head, cat.belly);
        }
        if (style.labels) {
            addLabel(cat.head, labelOf(cat));
        }
    }

    State(const Zone& zone, const Box& picture, const Style& style)
        : State(picture, style, style.colour.value_or(kZoneColour)) {
        addOutline(zone.corners);
        if (style.labels && !marks_.empty()) {
            const auto fromTopLeft = [&](const Point& corner) {
                const Point upright = Turn(style.orientation).toUpright(corner);
                return upright.x + 2 * upright.y;
            };
            addLabel({std::ranges::min(zone.corners, {}, fromTopLeft), 0}, zone.name);
        }
    }

    // On whole pixels, neighbours have no seam.
    State(std::span<const Box> leftOut, const Box& picture, const Style& style) : State(picture, style, kShade) {
        for (const auto& [left, top, right, bottom] : leftOut) {
            const Box box{std::round(left), std::round(top), std::round(right), std::round(bottom)};
            add(centreOf(box), {(box.right - box.left) / 2, (box.bottom - box.top) / 2}, colour_, [=](cairo_t* cairo) {
                cairo_rectangle(cairo, box.left, box.top, box.right - box.left, box.bottom - box.top);
                cairo_fill(cairo);
            });
        }
    }

    [[nodiscard]] Box extent() const {
        Box box = marks_.empty() ? Box() : marks_[0].bounds;
        for (const Mark& mark : marks_) {
            box = unionOf(box, mark.bounds);
        }
        return wholePixelsOf(box);
    }

    void paint(const Canvas& canvas, const Point& origin) const {
        for (const Mark& mark : marks_) {
            paintMark(mark, canvas, origin, style_);
        }
    }

private:
    State(const Box& picture, const Style& style, const Colour& colour)
        : picture_(picture), style_(style), colour_(colour),
          lineWidth_(style.lineWidth > 0 ? style.lineWidth : std::max(2.0, shortSide() / 200)) {}

    [[nodiscard]] double shortSide() const { return std::min(picture_.right, picture_.bottom); }

    // A mark that is nowhere, or absurdly large, is left out.
    void add(const Point& centre, const Point& reach, const Colour& colour, std::function<void(cairo_t*)> trace) {
        const Box bounds =
            intersectionOf({centre.x - reach.x, centre.y - reach.y, centre.x + reach.x, centre.y + reach.y}, picture_);
        if (distance({}, centre) + distance({}, reach) < kFarthest && areaOf(bounds) > 0) {
            marks_.push_back({bounds, colour, std::move(trace)});
        }
    }

    void addLine(const Point& from, const Point& to, double width) {
        add({(from.x + to.x) / 2, (from.y + to.y) / 2},
            {(std::abs(to.x - from.x) + width) / 2, (std::abs(to.y - from.y) + width) / 2}, colour_,
            [=](cairo_t* cairo) { strokeLine(cairo, from, to, width); });
    }

    void addOutline(std::span<const Point> corners) {
        for (std::size_t i = 0; i < corners.size(); ++i) {
            addLine(corners[i], corners[(i + 1) % corners.size()], lineWidth_);
        }
    }

    void addCircle(const Circle& head, bool dashed) {
        const double aspect = style_.headAspect;
        const double width = lineWidth_;
        // Cairo flattens curves to a tenth of a pixel, so the bounds have some to spare.
        const double margin = width / 2 + 1;
        add(head.centre, {head.radius * aspect + margin, head.radius + margin}, colour_, [=](cairo_t* cairo) {
            // The squeeze shapes the path, and not the pen.
            cairo_save(cairo);
            cairo_translate(cairo, head.centre.x, head.centre.y);
            cairo_scale(cairo, aspect, 1);
            const double step = 360.0 / kDashes * kDegree;
            for (int i = 0; i < (dashed ? kDashes : 1); ++i) {
                cairo_new_sub_path(cairo);
                cairo_arc(cairo, 0, 0, head.radius, (i - 0.25) * step, (i - 0.25 + (dashed ? 0.5 : kDashes)) * step);
            }
            cairo_restore(cairo);
            cairo_set_line_width(cairo, width);
            cairo_stroke(cairo);
        });
    }

    // The ends of the line through the eyes. Its middle would hide them.
    void addTicks(const Circle& head, double tilt) {
        const Point up = crownward(tilt);
        const auto along = [&](double radii) {
            return Point{head.centre.x - radii * head.radius * up.y * style_.headAspect,
                         head.centre.y + radii * head.radius * up.x};
        };
        for (const double side : {-1, 1}) {
            addLine(along(0.75 * side), along(1.2 * side), lineWidth_);
        }
    }

    void addBelly(const Circle& head, const Point& belly) {
        const Point reach{belly.x - head.centre.x, belly.y - head.centre.y};
        if (const double radii = distance({}, {reach.x / style_.headAspect, reach.y}) / head.radius; radii > 1) {
            addLine({head.centre.x + reach.x / radii, head.centre.y + reach.y / radii}, belly, lineWidth_ / 2);
        }
        addLine(belly, belly, 4 * lineWidth_);
    }

    // The label sits on top of the circle as it is displayed, and is kept inside the picture.
    void addLabel(const Circle& head, const std::string& text) {
        const auto lettering = letteringOf(text, std::max(12, static_cast<int>(shortSide() / 30)));
        const Point half{lettering->width / 2.0, lettering->height / 2.0};
        const auto stored = [&](const Point& upright) {
            const Point turned = Turn(style_.orientation).toStored(upright);
            return Point{turned.x * style_.headAspect, turned.y};
        };
        const Point rise = stored({0, -head.radius - half.y});
        const Point corner = stored({half.x + half.y, half.y});
        const Point reach{std::abs(corner.x), std::abs(corner.y)};
        // On a whole pixel, the letters are not blurred.
        const auto within = [](double wanted, double margin, double size) {
            return std::round(std::max(std::min(wanted, size - margin), margin));
        };
        const Point middle{within(head.centre.x + rise.x, reach.x, picture_.right),
                           within(head.centre.y + rise.y, reach.y, picture_.bottom)};
        const Point across = stored({1, 0});
        const Point down = stored({0, 1});
        const cairo_matrix_t place{across.x, across.y, down.x, down.y, middle.x, middle.y};
        add(middle, reach, colour_, [=](cairo_t* cairo) {
            cairo_transform(cairo, &place);
            strokeLine(cairo, {-half.x, 0}, {half.x, 0}, 2 * half.y);
        });
        add(middle, reach, legibleOn(colour_), [=](cairo_t* cairo) {
            // Cairo only reads these pixels, which other threads share.
            cairo_surface_t* letters = cairo_image_surface_create_for_data(
                const_cast<std::uint8_t*>(lettering->pixels.data()), CAIRO_FORMAT_A8, lettering->width,
                lettering->height, lettering->width);
            cairo_transform(cairo, &place);
            cairo_mask_surface(cairo, letters, -half.x, -half.y);
            cairo_surface_destroy(letters);
        });
    }

    Box picture_;
    Style style_;
    Colour colour_;
    double lineWidth_;
    std::vector<Mark> marks_;
};

Drawing::Drawing(const Cat& cat, int width, int height, const Style& style)
    : state_(std::make_shared<State>(cat, boxOfSize(width, height), style)) {}

Drawing::Drawing(const Zone& zone, int width, int height, const Style& style)
    : state_(std::make_shared<State>(zone, boxOfSize(width, height), style)) {}

Drawing::Drawing(const std::vector<Box>& leftOut, int width, int height, const Style& style)
    : state_(std::make_shared<State>(leftOut, boxOfSize(width, height), style)) {}

Box Drawing::extent() const {
    return state_->extent();
}

void Drawing::paint(const Canvas& canvas, const Point& origin) const {
    checkLayout(canvas, canvas.colourSpace == ColourSpace::Grey ? 1 : 3);
    if (canvas.alpha.data != nullptr) {
        checkLayout(Canvas{.width = canvas.width, .height = canvas.height, .components = {canvas.alpha}}, 1);
    }
    state_->paint(canvas, origin);
}

std::vector<Drawing> drawingsOf(const FrameReport& report, Style style) {
    style.headAspect = report.headAspect;
    style.orientation = report.orientation;
    std::vector<Drawing> drawings;
    if (style.leftOut && !report.leftOut.empty()) {
        drawings.emplace_back(report.leftOut, report.width, report.height, style);
    }
    for (const Zone& zone : style.zones ? std::span(report.zones) : std::span<const Zone>()) {
        drawings.emplace_back(zone, report.width, report.height, style);
    }
    for (const Cat& cat : report.cats) {
        drawings.emplace_back(cat, report.width, report.height, style);
    }
    return drawings;
}

} // namespace fctf
