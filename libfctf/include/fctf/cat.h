#pragma once

namespace fctf {

/// In pixels. (0, 0) is the top left corner of the picture, so its first pixel is centred on (0.5, 0.5).
struct Point {
    double x = 0;
    double y = 0;

    bool operator==(const Point&) const = default;
};

struct Circle {
    Point centre;
    double radius = 0;

    bool operator==(const Circle&) const = default;
};

struct Cat {
    /// Includes the ears.
    Circle head;
    /// The centre of the cat's visible silhouette. In a close-up it lies on the face.
    Point belly;
    /// The probability that this is a cat.
    double score = 0;

    bool operator==(const Cat&) const = default;
};

} // namespace fctf
