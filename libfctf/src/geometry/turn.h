#pragma once

#include <fctf/cat.h>
#include <fctf/image.h>

namespace fctf {

/// An Orientation as steps: swap the axes, then reverse either.
struct Turn {
    bool swaps = false;
    bool reversesX = false;
    bool reversesY = false;

    explicit Turn(Orientation orientation) {
        using enum Orientation;
        swaps = orientation == Clockwise || orientation == Anticlockwise || orientation == Transpose ||
                orientation == Transverse;
        const bool both = orientation == HalfTurn || orientation == Transverse;
        reversesX = both || orientation == Clockwise || orientation == Mirror;
        reversesY = both || orientation == Anticlockwise || orientation == Flip;
    }

    [[nodiscard]] Point sizeOf(const Point& stored) const { return swaps ? Point{stored.y, stored.x} : stored; }

    /// `size` is that of the stored picture; with none, the point is a direction.
    [[nodiscard]] Point toUpright(const Point& stored, const Point& size = {}) const {
        return reversed(sizeOf(stored), sizeOf(size));
    }
    [[nodiscard]] Point toStored(const Point& upright, const Point& size = {}) const {
        return sizeOf(reversed(upright, sizeOf(size)));
    }

private:
    [[nodiscard]] Point reversed(const Point& point, const Point& size) const {
        return {reversesX ? size.x - point.x : point.x, reversesY ? size.y - point.y : point.y};
    }
};

} // namespace fctf
