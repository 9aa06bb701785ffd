#pragma once

#include <optional>
#include <string>
#include <vector>

#include <fctf/export.h>

namespace fctf {

/// In pixels. (0, 0) is the top left corner of the picture, so its first pixel is centred on (0.5, 0.5).
struct Point {
    double x = 0;
    double y = 0;

    FCTF_COMPARABLE(Point);
};

struct Circle {
    Point centre;
    double radius = 0;

    FCTF_COMPARABLE(Circle);
};

struct Box {
    double left = 0;
    double top = 0;
    double right = 0;
    double bottom = 0;

    FCTF_COMPARABLE(Box);
};

struct Cat {
    /// Includes the ears. Unless `headSeen`, it is only where the head probably is.
    Circle head;
    /// The centre of the cat's visible silhouette. In a close-up it lies on the face.
    Point belly;
    /// The probability that this is a cat.
    double score = 0;
    /// From 1, the same through a visit; 0 without tracking.
    int id = 0;
    /// The slope of the line through the eyes, in degrees, clockwise. None unless the head is seen and the
    /// model has learnt tilts.
    std::optional<double> tilt{};
    /// Around what is visible of the cat. A model that knows only heads estimates it from the head and the belly.
    Box body{};
    bool headSeen = true;
    /// With tracking: whether its Enter event has been sent.
    bool entered = false;
    /// Empty unless the model has been taught names, and is sure.
    std::string name{};
    /// The zones in which it stands; none unless the stream has zones.
    std::optional<std::vector<std::string>> zones{};

    FCTF_COMPARABLE(Cat);
};

/// From the middle of a head with that tilt towards its crown, one unit long.
FCTF_API Point crownward(double tilt);
/// The tilt of a head whose crown lies in that direction.
FCTF_API double tiltOf(const Point& direction);

/// The point that says whether a cat is in a region: its head's centre if that is seen, or else its belly.
inline Point anchorOf(const Cat& cat) {
    return cat.headSeen ? cat.head.centre : cat.belly;
}

/// The cat's body. For a pose without one, what its head and belly suggest, which may reach outside the picture;
/// `headAspect` is a head's width over its height.
FCTF_API Box boxAround(const Cat& cat, double headAspect = 1);

} // namespace fctf
