#pragma once

#include <algorithm>
#include <vector>

#include <fctf/cat.h>

namespace fctf {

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

} // namespace fctf
