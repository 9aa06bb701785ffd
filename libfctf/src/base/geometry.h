#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include <fctf/cat.h>
#include <fctf/image.h>

namespace fctf {

/// In radians.
inline constexpr double kDegree = std::numbers::pi / 180;

/// The same angle, from -180 to 180.
inline double wrappedDegrees(double degrees) {
    return std::remainder(degrees, 360);
}

inline Box boxOf(const Point& a, const Point& b) {
    return {std::min(a.x, b.x), std::min(a.y, b.y), std::max(a.x, b.x), std::max(a.y, b.y)};
}

inline Box boxOfSize(int width, int height) {
    return {0, 0, static_cast<double>(width), static_cast<double>(height)};
}

inline Box grown(const Box& box, double margin) {
    return {box.left - margin, box.top - margin, box.right + margin, box.bottom + margin};
}

inline Box boxAround(const Point& centre, double reach) {
    return grown(boxOf(centre, centre), reach);
}

inline Box unionOf(const Box& a, const Box& b) {
    return {std::min(a.left, b.left), std::min(a.top, b.top), std::max(a.right, b.right), std::max(a.bottom, b.bottom)};
}

inline Box intersectionOf(const Box& a, const Box& b) {
    return {std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right, b.right), std::min(a.bottom, b.bottom)};
}

/// Edges count, so a box that is a single point is not empty.
inline bool isEmpty(const Box& box) {
    return !(box.left <= box.right && box.top <= box.bottom);
}

inline double areaOf(const Box& box) {
    return isEmpty(box) ? 0 : (box.right - box.left) * (box.bottom - box.top);
}

/// The side of the square of the same area.
inline double sizeOf(const Box& box) {
    return std::sqrt(areaOf(box));
}

inline Point centreOf(const Box& box) {
    return {(box.left + box.right) / 2, (box.top + box.bottom) / 2};
}

/// Intersection over union.
inline double overlapOf(const Box& a, const Box& b) {
    const double shared = areaOf(intersectionOf(a, b));
    return shared > 0 ? shared / (areaOf(a) + areaOf(b) - shared) : 0;
}

inline bool touch(const Box& a, const Box& b) {
    return !isEmpty(intersectionOf(a, b));
}

inline bool contains(const Box& box, const Point& point) {
    return touch(box, boxOf(point, point));
}

/// Adds a box to a list in which no two come within `gap` of each other, joining those that would.
inline void addApart(std::vector<Box>& boxes, Box box, double gap) {
    const auto near = [&](const Box& other) { return touch(grown(box, gap), other); };
    for (auto other = std::ranges::find_if(boxes, near); other != boxes.end();
         other = std::ranges::find_if(boxes, near)) {
        box = unionOf(box, *other);
        boxes.erase(other);
    }
    boxes.push_back(box);
}

inline double distance(const Point& a, const Point& b) {
    const double x = a.x - b.x;
    const double y = a.y - b.y;
    return std::sqrt(x * x + y * y);
}

/// The paper's unit for the distance between two poses.
inline double meanRadius(const Circle& a, const Circle& b) {
    return std::sqrt(a.radius * b.radius);
}

/// The larger radius over the smaller.
inline double radiusRatio(const Circle& a, const Circle& b) {
    return std::max(a.radius, b.radius) / std::min(a.radius, b.radius);
}

/// A muzzle or an eye looks like a small head, and a head with its shoulders like a large one.
inline bool nested(const Circle& a, const Circle& b) {
    return distance(a.centre, b.centre) < 0.8 * std::max(a.radius, b.radius);
}

/// How far two poses may differ; distances are in mean radii. The defaults are the paper's Figure 13.
struct Tolerance {
    double ratio = 1.5;
    double head = 1;
    double belly = 2;

    [[nodiscard]] bool heads(const Circle& a, const Circle& b) const {
        return radiusRatio(a, b) <= ratio && distance(a.centre, b.centre) <= head * meanRadius(a, b);
    }
    [[nodiscard]] bool bellies(const Cat& a, const Cat& b) const {
        return radiusRatio(a.head, b.head) <= ratio && distance(a.belly, b.belly) <= belly * meanRadius(a.head, b.head);
    }
};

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
