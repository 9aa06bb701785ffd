#pragma once

#include <array>

#include <fctf/draw.h>

namespace fctf {

/// Paints anti-aliased shapes in one colour, straight into the samples of any Canvas.
class Painter {
public:
    Painter(const Canvas& canvas, const Style& style);

    void ring(const Point& centre, double radiusX, double radiusY, double lineWidth) const;
    /// With round ends; a dot if they coincide.
    void line(const Point& from, const Point& to, double lineWidth) const;

private:
    template <typename Shape> void paint(const Shape& shape) const;

    Canvas canvas_;
    int components_;
    /// Each component's sample value for the colour.
    std::array<double, 3> ink_{};
    double opacity_;
};

} // namespace fctf
