#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <opencv2/core.hpp>

#include "geometry.h"
#include "labels/labels.h"

// Other tools' files, read into one form.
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
    /// Classes that are said to be in the picture, but not where.
    std::vector<std::string> flags{};
    /// Whether the shapes are in fractions of the picture's sides, not in pixels.
    bool inFractions = false;
};

/// Chooses the format by the file's name and contents. Throws an Error that names the file.
std::vector<Annotation> readAnnotations(const std::filesystem::path& file);
std::vector<Annotation> parseAnnotations(const std::string& text, const std::filesystem::path& file);

/// Whether the text begins as a YOLO file with objects does. Notes and lists are named .txt too.
bool looksLikeYolo(std::string_view text);

// The rest is what the readers share. They throw an Error that gives the cause but not the file.

/// COCO, LabelMe, or the lines of `fctf detect`.
std::vector<Annotation> parseJson(std::string_view text, const std::filesystem::path& file);

/// Throws unless it could be a coordinate in a picture.
double coordinateOf(double value);

Box boundsOf(std::span<const Point> points);

/// The centre of mass of polygons that do not overlap; none if they have no area.
std::optional<Point> centreOf(const std::vector<std::vector<Point>>& polygons);

/// The centre of mass of a picture of weights; none if they are all 0.
std::optional<Point> centreOf(const cv::Mat& weights);

} // namespace fctf
