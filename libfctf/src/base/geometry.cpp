#include "geometry.h"

namespace fctf {

// The belly is the silhouette's centre, so the body reaches about as far beyond it as the head lies before it.
Box boxAround(const Cat& cat, double headAspect) {
    if (areaOf(cat.body) > 0) {
        return cat.body;
    }
    const auto reach = [](double head, double belly, double radius) {
        return std::max(std::abs(head - belly) + radius, 1.3 * radius);
    };
    const double across = reach(cat.head.centre.x, cat.belly.x, cat.head.radius * headAspect);
    const double down = reach(cat.head.centre.y, cat.belly.y, cat.head.radius);
    return {cat.belly.x - across, cat.belly.y - down, cat.belly.x + across, cat.belly.y + down};
}

Point crownward(double tilt) {
    return {std::sin(tilt * kDegree), -std::cos(tilt * kDegree)};
}

double tiltOf(const Point& direction) {
    return std::atan2(direction.x, -direction.y) / kDegree;
}

} // namespace fctf
