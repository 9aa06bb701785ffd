// PASCAL VOC, the CAT set and YOLO, and the choice among all formats.
#include "importing/annotation.h"

#include <map>
#include <sstream>

#include <opencv2/imgproc.hpp>
#include <pugixml.hpp>
#include <yaml-cpp/yaml.h>

#include <fctf/detector.h>
#include <fctf/error.h>

#include "files.h"
#include "geometry.h"
#include "list_files.h"

namespace fctf {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxAnnotationBytes = std::size_t{1} << 30;
constexpr std::size_t kMaxClassesBytes = std::size_t{1} << 20;

// Takes the first line off the text, however it ends.
std::string takeLine(std::string_view& text) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    std::string line = trimmed(text.substr(0, end));
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
    return line;
}

// Some tools write their locale's decimal comma.
std::vector<double> numbersIn(std::string_view text) {
    std::istringstream words{std::string(text)};
    std::vector<double> numbers;
    for (std::string word; words >> word;) {
        std::string digits = word;
        std::ranges::replace(digits, ',', '.');
        const std::optional<double> number = numberIn(digits);
        if (!number) {
            throw Error(
                cv::format("\"%.40s\" is not a number; give numbers with spaces between them, in UTF-8", word.c_str()));
        }
        numbers.push_back(coordinateOf(*number));
    }
    return numbers;
}

// VOC counts pixels from 1, and a box holds both of its last ones.
Shape shapeOf(const pugi::xml_node& node, const std::string& name) {
    const auto side = [&](const std::string& tag) {
        const std::string text = trimmed(node.child("bndbox").child_value(tag.c_str()));
        const std::optional<double> value = numberIn(text);
        if (!value) {
            throw Error("the " + tag + " of \"" + name + "\" is \"" + text +
                        "\"; give a number of pixels, such as 120.5");
        }
        return coordinateOf(*value);
    };
    const Box box = boxOf({side("xmin"), side("ymin")}, {side("xmax"), side("ymax")});
    return {name, {box.left - 1, box.top - 1, box.right, box.bottom}};
}

// In Oxford-IIIT Pet's files the box is the head, and there is a trimap.
Annotation readVoc(std::string_view xml, const fs::path& file) {
    pugi::xml_document document;
    if (const pugi::xml_parse_result result = document.load_buffer(xml.data(), xml.size()); !result) {
        throw Error(cv::format("not valid XML, at byte %td: %s", result.offset, result.description()));
    }
    const pugi::xml_node root = document.child("annotation");
    if (!root) {
        throw Error("not PASCAL VOC: it has no <annotation>");
    }
    const pugi::xml_node size = root.child("size");
    Annotation annotation{file,
                          trimmed(root.child_value("filename")),
                          {size.child("width").text().as_int(), size.child("height").text().as_int()}};
    annotation.alone = true;
    const bool oxford = asWord(root.child("source").child_value("database")).starts_with("oxford");
    if (oxford) {
        annotation.trimap = fs::absolute(file).parent_path().parent_path() / "trimaps" / file.stem() += ".png";
    }
    for (const pugi::xml_node& object : root.children("object")) {
        const std::string name = trimmed(object.child_value("name"));
        Shape whole = shapeOf(object, oxford && asWord(name) == "cat" ? "head" : name);
        whole.doubtful = object.child("difficult").text().as_bool();
        for (const pugi::xml_node& part : object.children("part")) {
            // A person has a head too.
            if (asWord(name) == "cat") {
                whole.group = object.offset_debug();
                annotation.shapes.push_back(shapeOf(part, trimmed(part.child_value("name"))));
                annotation.shapes.back().group = whole.group;
            }
        }
        annotation.shapes.push_back(whole);
    }
    return annotation;
}

constexpr std::size_t kPoints = 9;
// The points stop short of the cheeks and the chin. The chin is so many eye distances under the mouth.
constexpr double kChin = 0.15;
constexpr double kGrowth = 1.07;

// The CAT set's eyes, from left to right as an upright head is seen; the mouth; and three points of each ear.
Annotation readLandmarks(std::string_view text, const fs::path& file) {
    const std::vector<double> numbers = numbersIn(text);
    if (numbers.size() != 2 * kPoints + 1 || numbers[0] != kPoints) {
        throw Error("not a file of the CAT set, which holds 9 and then the x and y of nine points");
    }
    const Point eyes{(numbers[1] + numbers[3]) / 2, (numbers[2] + numbers[4]) / 2};
    const Point eyeLine{numbers[3] - numbers[1], numbers[4] - numbers[2]};
    const double tilt = tiltOf({eyeLine.y, -eyeLine.x});
    const Point up = crownward(tilt);
    std::vector<Point> upright;
    for (std::size_t i = 1; i < numbers.size(); i += 2) {
        const Point offset{numbers[i] - eyes.x, numbers[i + 1] - eyes.y};
        upright.push_back({offset.y * up.x - offset.x * up.y, -offset.x * up.x - offset.y * up.y});
    }
    Box box = boundsOf(upright);
    box.bottom += kChin * distance({}, eyeLine);
    // One ear often sticks out further, so the middle is sought between the ears' and the eyes'.
    const Point middle{centreOf(box).x / 2, centreOf(box).y};
    const Circle head{{eyes.x - middle.x * up.y - middle.y * up.x, eyes.y + middle.x * up.x - middle.y * up.y},
                      kGrowth * (box.right - box.left + box.bottom - box.top) / 4};
    return {.source = file, .picture = file.stem().string(), .cats = {{.head = head, .tilt = tilt}}};
}

struct YoloClasses {
    /// Empty if there is none. The classes are then named by their numbers.
    fs::path file{};
    std::map<int, std::string> names{};
    /// Whether a line's box is followed by keypoints, which would pass for a polygon.
    bool keypoints = false;
};

// The names are a list, or a map from their numbers.
YoloClasses readDataYaml(const std::string& text, const fs::path& file) {
    try {
        const YAML::Node root = YAML::Load(text);
        YoloClasses classes{.file = file, .keypoints = root["kpt_shape"].IsDefined()};
        const YAML::Node names = root["names"];
        for (const auto& entry : names) {
            const int number = names.IsMap() ? entry.first.as<int>() : static_cast<int>(classes.names.size());
            classes.names[number] = names.IsMap() ? entry.second.as<std::string>() : entry.as<std::string>();
        }
        return classes;
    } catch (const YAML::Exception& error) {
        throw Error(file.string() + " does not list the classes under names, in YAML: " + error.what());
    }
}

// The nearest list, as far up as the set's folder is from labels/train/a.txt.
YoloClasses classesFor(const fs::path& labels) {
    fs::path folder = fs::absolute(labels).lexically_normal();
    for (int up = 0; up < 3; ++up) {
        folder = folder.parent_path();
        for (const char* name : {"data.yaml", "data.yml", "dataset.yaml", "classes.txt", "obj.names", "classes.names",
                                 "_darknet.labels"}) {
            if (std::error_code unreadable; !fs::is_regular_file(folder / name, unreadable)) {
                continue;
            }
            YoloClasses classes{folder / name};
            const std::string text = readFile(classes.file, kMaxClassesBytes);
            if (extensionOf(name).starts_with(".y")) {
                return readDataYaml(text, classes.file);
            }
            std::string_view rest = withoutByteOrderMark(text);
            // A class's number is that of its line, so blank ones count.
            for (int number = 0; !rest.empty(); ++number) {
                if (const std::string line = takeLine(rest); !line.empty()) {
                    classes.names[number] = line;
                }
            }
            return classes;
        }
    }
    return {};
}

// A class; then a box's centre and size, or a polygon's corners; then perhaps a detector's confidence.
Shape yoloShapeOf(const std::vector<double>& numbers, const YoloClasses& classes) {
    const auto number = static_cast<int>(numbers[0]);
    if (numbers.size() < 5 || number != numbers[0] || number < 0) {
        throw Error("not YOLO's: give a class's number, then a box's centre and size or a polygon's corners");
    }
    if (!classes.file.empty() && !classes.names.contains(number)) {
        throw Error(cv::format("%s names no class %d", classes.file.c_str(), number));
    }
    std::vector<Point> points;
    for (std::size_t i = 1; i + 1 < (classes.keypoints ? 5 : numbers.size()); i += 2) {
        // Boxes at the edge often reach a little over it.
        if (std::max(std::abs(numbers[i] - 0.5), std::abs(numbers[i + 1] - 0.5)) > 1) {
            throw Error(cv::format("%g %g is no place in a picture; give fractions of its sides, from 0 to 1",
                                   numbers[i], numbers[i + 1]));
        }
        points.push_back({numbers[i], numbers[i + 1]});
    }
    Shape shape{classes.file.empty() ? std::to_string(number) : classes.names.at(number), boundsOf(points)};
    if (points.size() == 2) {
        const auto [centre, size] = std::pair{points[0], points[1]};
        shape.box =
            boxOf({centre.x - size.x / 2, centre.y - size.y / 2}, {centre.x + size.x / 2, centre.y + size.y / 2});
    } else if (points.size() > 4) {
        // Four corners are a box, turned or not, and no outline.
        shape.centre = centreOf(std::vector<std::vector<Point>>{points});
    }
    shape.doubtful = !classes.keypoints && numbers.size() % 2 == 0 && numbers.back() < Options().threshold;
    return shape;
}

Annotation readYolo(std::string_view text, const fs::path& file) {
    Annotation annotation{.source = file, .picture = file.stem().string(), .alone = true, .inFractions = true};
    const YoloClasses classes = classesFor(file);
    for (int line = 1; !text.empty(); ++line) {
        withErrorPrefix("line " + std::to_string(line), [&] {
            if (const std::vector<double> numbers = numbersIn(takeLine(text)); !numbers.empty()) {
                annotation.shapes.push_back(yoloShapeOf(numbers, classes));
            }
        });
    }
    return annotation;
}

} // namespace

std::vector<Annotation> readAnnotations(const fs::path& file) {
    return parseAnnotations(readFile(file, kMaxAnnotationBytes), file);
}

std::vector<Annotation> parseAnnotations(const std::string& text, const fs::path& file) {
    const std::string extension = extensionOf(file);
    return withErrorPrefix(file.string(), [&] {
        return extension == ".xml"   ? std::vector{readVoc(text, file)}
               : extension == ".cat" ? std::vector{readLandmarks(withoutByteOrderMark(text), file)}
               : extension == ".txt" && !trimmed(withoutByteOrderMark(text).substr(0, 99)).starts_with('{')
                   ? std::vector{readYolo(withoutByteOrderMark(text), file)}
                   : parseJson(text, file);
    });
}

bool looksLikeYolo(std::string_view text) {
    const std::string whole = trimmed(withoutByteOrderMark(text));
    text = whole;
    try {
        return numbersIn(takeLine(text)).size() >= 5;
    } catch (const Error&) {
        return false;
    }
}

double coordinateOf(double value) {
    if (!(std::abs(value) <= 2 * kMaxImageSide)) {
        throw Error(cv::format("%g is no place in a picture", value));
    }
    return value;
}

Box boundsOf(std::span<const Point> points) {
    Box box = boxAround(points.front(), 0);
    for (const Point& point : points) {
        box = unionOf(box, boxAround(point, 0));
    }
    return box;
}

std::optional<Point> centreOf(const std::vector<std::vector<Point>>& polygons) {
    cv::Vec3d sums;
    for (const std::vector<Point>& polygon : polygons) {
        std::vector<cv::Point2f> corners(polygon.size());
        std::ranges::transform(polygon, corners.begin(),
                               [](const Point& point) { return cv::Point2d(point.x, point.y); });
        const cv::Moments moments = corners.empty() ? cv::Moments() : cv::moments(corners);
        sums += cv::Vec3d(moments.m10, moments.m01, moments.m00);
    }
    return sums[2] > 0 ? std::optional(Point{sums[0] / sums[2], sums[1] / sums[2]}) : std::nullopt;
}

std::optional<Point> centreOf(const cv::Mat& weights) {
    const cv::Moments moments = cv::moments(weights);
    return moments.m00 > 0 ? std::optional(Point{moments.m10 / moments.m00 + 0.5, moments.m01 / moments.m00 + 0.5})
                           : std::nullopt;
}

} // namespace fctf
