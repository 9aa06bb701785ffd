#pragma once

#include <algorithm>
#include <cmath>

#include <fctf/cat.h>

namespace fctf {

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

} // namespace fctf
