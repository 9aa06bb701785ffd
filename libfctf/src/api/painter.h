#pragma once

#include <vector>

#include <fctf/draw.h>

namespace fctf {

/// Paints anti-aliased shapes in one colour, straight into the samples of any Canvas.
class Painter {
public:
    Painter(const Canvas& canvas, const Colour& colour, const Style& style);

    void ring(const Point& centre, double radiusX, double radiusY, double lineWidth) const;
    /// With round ends; a dot if they coincide.
    void line(const Point& from, const Point& to, double lineWidth) const;

private:
    template <typename Shape> void paint(Shape shape) const;

    /// A component, and its sample value for the colour.
    struct Layer {
        BasicComponent<std::uint8_t> component;
        double ink = 0;
    };

    int width_;
    int height_;
    std::vector<Layer> layers_;
    double opacity_;
};

} // namespace fctf
