#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <opencv2/core.hpp>

#include "geometry.h"
#include "labels/labels.h"

// What the readers of other tools' files have in common.
namespace fctf {

/// One mark on a picture, under the name of its class.
struct Shape {
    std::string name;
    /// For a point, a box of no size.
    Box box;
    /// Whether it was drawn as a circle, which nobody does around a whole cat.
    bool round = false;
    /// The centre of its outline or mask, if it has one.
    std::optional<Point> centre{};
    std::optional<double> tilt{};
    /// Shapes of one group are parts of one cat.
    std::optional<std::int64_t> group{};
    /// A crowd, or a difficult object.
    bool doubtful = false;
    /// Why it could not be read, which matters only if it is part of a cat.
    std::string fault{};
};

struct Annotation {
    /// The file that it was read from, and its name for the picture.
    std::filesystem::path source;
    std::string picture;
    /// The picture's size, if the file gives it.
    cv::Size size{};
    std::vector<Shape> shapes{};
    /// Cats that need no more putting together.
    std::vector<Label> cats{};
    /// A trimap of the picture's one animal, to be used if it exists.
    std::filesystem::path trimap{};
    /// Whether the file is for this one picture.
    bool alone = false;
};

Box boundsOf(std::span<const Point> points);

/// The centre of mass of polygons that do not overlap; none if they have no area.
std::optional<Point> centreOf(const std::vector<std::vector<Point>>& polygons);

/// The slope of the line through two eyes, in whichever order, of a head that is not upside down.
double slopeThrough(const Point& a, const Point& b);

} // namespace fctf
