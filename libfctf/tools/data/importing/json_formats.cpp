// COCO, LabelMe and the output of `fctf detect`.
#include <map>
#include <sstream>

#include <glib.h>
#include <nlohmann/json.hpp>

#include <fctf/detector.h>
#include <fctf/error.h>

#include "geometry.h"
#include "importing/annotation.h"
#include "pictures/pictures.h"
#include "words.h"

namespace fctf {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

// nlohmann has no such limit, and copies and compares values by recursion.
constexpr int kMaxNesting = 100;

// Empty unless the object gives both as numbers.
cv::Size sizeIn(const Json& object, const char* width, const char* height) {
    const auto side = [&](const char* key) {
        return object.contains(key) && object[key].is_number() ? cvRound(coordinateOf(object[key])) : 0;
    };
    return {side(width), side(height)};
}

std::int64_t wholeOf(const Json& number) {
    const double value = number;
    if (number.is_number_float() && !(std::abs(value) < 0x1p63 && value == std::floor(value))) {
        throw Error(cv::format("%g is too large, or not a whole number", value));
    }
    return number;
}

// The slope of the line through two eyes, in whichever order, of a head that is not upside down.
double slopeThrough(const Point& a, const Point& b) {
    return std::remainder(std::atan2(b.y - a.y, b.x - a.x) / kDegree, 180);
}

Point pointAt(const Json& numbers, std::size_t index) {
    return {coordinateOf(numbers.at(index)), coordinateOf(numbers.at(index + 1))};
}

// Each number is in characters from '0' on: five bits, lowest first, and a sixth that says more follow. The top bit
// of the last is its sign. From the fourth on, it is the change from the last run of the same colour.
std::vector<std::int64_t> runsIn(std::string_view text) {
    constexpr int kBits = 5;
    std::vector<std::int64_t> runs;
    std::int64_t value = 0;
    int bits = 0;
    for (const char character : text) {
        const std::int64_t code = character - '0';
        if (code < 0 || code >= 64 || bits > 30) {
            throw Error("a mask's counts are damaged");
        }
        value += (code % 32) << bits;
        bits += kBits;
        if (code < 32) {
            runs.push_back(value - (code >= 16 ? std::int64_t{1} << bits : 0) +
                           (runs.size() > 2 ? runs[runs.size() - 2] : 0));
            value = 0;
            bits = 0;
        }
    }
    return runs;
}

// Runs go down the columns, and the first is of background.
std::optional<Point> centreOfRuns(const Json& mask) {
    const Json& counts = mask.at("counts");
    std::vector<std::int64_t> runs;
    if (counts.is_string()) {
        runs = runsIn(counts.get<std::string>());
    } else {
        std::transform(counts.begin(), counts.end(), std::back_inserter(runs), wholeOf);
    }
    const auto height = static_cast<std::int64_t>(coordinateOf(mask.at("size").at(0)));
    const auto pixels = height * static_cast<std::int64_t>(coordinateOf(mask.at("size").at(1)));
    // The sums of x, of y and of 1 over the centres of all the pixels before one.
    const auto sumsBefore = [&](std::int64_t pixel) {
        const std::int64_t wholeColumns = pixel / height;
        const auto columns = static_cast<double>(wholeColumns);
        const auto rows = static_cast<double>(pixel % height);
        const auto tall = static_cast<double>(height);
        return cv::Vec3d(tall * columns * columns / 2 + rows * (columns + 0.5),
                         (columns * tall * tall + rows * rows) / 2, columns * tall + rows);
    };
    cv::Vec3d sums;
    std::int64_t start = 0;
    for (std::size_t i = 0; i < runs.size(); start += runs[i++]) {
        if (height <= 0 || runs[i] < 0 || runs[i] > pixels - start) {
            throw Error("a mask's counts do not fit its size");
        }
        sums += i % 2 == 1 ? sumsBefore(start + runs[i]) - sumsBefore(start) : cv::Vec3d();
    }
    return sums[2] > 0 ? std::optional(Point{sums[0] / sums[2], sums[1] / sums[2]}) : std::nullopt;
}

std::optional<Point> centreOfMask(const Json& mask) {
    if (mask.is_object()) {
        return centreOfRuns(mask);
    }
    std::vector<std::vector<Point>> polygons;
    for (const Json& numbers : mask) {
        std::vector<Point>& polygon = polygons.emplace_back();
        for (std::size_t i = 0; i < numbers.size(); i += 2) {
            polygon.push_back(pointAt(numbers, i));
        }
    }
    return centreOf(polygons);
}

// Each keypoint is x, y and a flag, which is 0 if it was not labelled.
void readKeypoints(const Json& object, const Json& category, Shape& shape) {
    const Json names = category.value("keypoints", Json::array());
    const Json numbers = object.value("keypoints", Json::array());
    std::vector<Point> eyes;
    for (std::size_t i = 0; i < std::min(names.size(), numbers.size() / 3); ++i) {
        const std::string name = asWord(names.at(i).get<std::string>());
        if (numbers.at(3 * i + 2) != 0 && name.ends_with("eye")) {
            eyes.push_back(pointAt(numbers, 3 * i));
        } else if (numbers.at(3 * i + 2) != 0 && name == "belly") {
            shape.centre = pointAt(numbers, 3 * i);
        }
    }
    shape.tilt = eyes.size() == 2 ? std::optional(slopeThrough(eyes[0], eyes[1])) : std::nullopt;
}

Shape soundCocoShapeOf(const Json& object, const Json& category) {
    const Point corner = pointAt(object.at("bbox"), 0);
    const Point size = pointAt(object.at("bbox"), 2);
    const Json crowd = object.value("iscrowd", Json(0));
    Shape shape{.name = category.at("name"),
                .box = boxOf(corner, {corner.x + size.x, corner.y + size.y}),
                .centre = centreOfMask(object.value("segmentation", Json::array())),
                .doubtful = crowd.is_boolean() ? crowd.get<bool>() : crowd == 1};
    readKeypoints(object, category, shape);
    return shape;
}

Shape cocoShapeOf(const Json& object, const Json& category) {
    const auto faulty = [&](const std::string& cause) {
        const Json id = object.value("id", Json());
        return Shape{.name = category.at("name"),
                     .box = {},
                     .fault = cv::format("annotation %s: %s", id.is_number() ? id.dump().c_str() : "without an id",
                                         cause.c_str())};
    };
    try {
        return soundCocoShapeOf(object, category);
    } catch (const Error& error) {
        return faulty(error.what());
    } catch (const Json::exception&) {
        return faulty("its bbox, segmentation or keypoints are not as COCO has them");
    }
}

std::vector<Annotation> readCoco(const Json& document, std::span<const std::string_view> objects,
                                 const fs::path& file) {
    // Such as the captions, which lie beside the instances.
    if (!document.contains("annotations") || !document.contains("categories")) {
        return {};
    }
    if (!document["annotations"].is_array()) {
        throw Error("its annotations are not a list");
    }
    std::vector<Annotation> annotations;
    std::map<std::string, std::size_t> pictures;
    const auto keyOf = [](const Json& id) {
        return id.is_string() ? id.get<std::string>() : std::to_string(wholeOf(id));
    };
    for (const Json& image : document.at("images")) {
        if (!pictures.emplace(keyOf(image.at("id")), annotations.size()).second) {
            throw Error("two pictures have the id " + keyOf(image.at("id")));
        }
        annotations.push_back({file, image.at("file_name"), sizeIn(image, "width", "height")});
    }
    std::map<std::string, const Json*> categories;
    for (const Json& category : document.at("categories")) {
        categories[keyOf(category.at("id"))] = &category;
    }
    for (const std::string_view text : objects) {
        const Json object = Json::parse(text);
        const auto find = [&](const auto& known, const std::string& field) {
            const auto found = known.find(keyOf(object.at(field)));
            if (found == known.end()) {
                throw Error("an annotation has the " + field + " " + keyOf(object.at(field)) +
                            ", which the file does not list");
            }
            return found->second;
        };
        annotations[find(pictures, "image_id")].shapes.push_back(cocoShapeOf(object, *find(categories, "category_id")));
    }
    return annotations;
}

std::vector<Point> pointsOf(const Json& drawn) {
    std::vector<Point> points;
    for (const Json& point : drawn.at("points")) {
        points.push_back({coordinateOf(point.at(0)), coordinateOf(point.at(1))});
    }
    return points;
}

// A mask is a PNG of its box, in Base64.
std::optional<Point> centreOfPicture(const Json& mask, const Box& box) {
    if (!mask.is_string() || mask.get_ref<const std::string&>().size() < 2) {
        return std::nullopt;
    }
    std::string bytes = mask;
    gsize size = 0;
    g_base64_decode_inplace(bytes.data(), &size);
    const std::optional<Point> centre = centreOf(cv::Mat(decodePicture({bytes.data(), size}, Colours::Grey) > 0));
    return centre ? std::optional(Point{box.left + centre->x, box.top + centre->y}) : std::nullopt;
}

Shape labelMeShapeOf(const Json& drawn) {
    const std::vector<Point> points = pointsOf(drawn);
    const std::string name = drawn.at("label");
    const Json type = drawn.value("shape_type", Json());
    if (points.empty() || ((type == "circle" || type == "line") && points.size() != 2)) {
        throw Error("the shape \"" + name + "\" has the wrong number of points");
    }
    Shape shape{name, boundsOf(points)};
    if (type == "circle") {
        // Its centre, and a point on its rim.
        shape.box = boxAround(points[0], distance(points[0], points[1]));
        shape.round = true;
    } else if (type == "mask") {
        shape.centre = centreOfPicture(drawn.value("mask", Json()), shape.box);
        // Its points are its first and last pixels.
        shape.box = {shape.box.left, shape.box.top, shape.box.right + 1, shape.box.bottom + 1};
    } else if ((type == "line" || type == "linestrip" || type == "points") && points.size() == 2) {
        shape.tilt = slopeThrough(points[0], points[1]);
        shape.box = boxAround(centreOf(shape.box), 0);
    } else if (type == "polygon" || type.is_null()) {
        shape.centre = centreOf(std::vector<std::vector<Point>>{points});
    }
    if (const Json group = drawn.value("group_id", Json()); !group.is_null()) {
        shape.group = wholeOf(group);
    }
    return shape;
}

Annotation readLabelMe(const Json& document, const fs::path& file) {
    Annotation annotation{.source = file,
                          .picture = document.at("imagePath"),
                          .size = sizeIn(document, "imageWidth", "imageHeight"),
                          .alone = true};
    const Json flags = document.value("flags", Json());
    for (const auto& [name, set] : flags.items()) {
        if (set == true) {
            annotation.flags.push_back(name);
        }
    }
    // Polygons of one name and group are the pieces of one thing, which something in front of it has cut apart.
    struct Pieces {
        std::size_t shape;
        std::vector<std::vector<Point>> polygons{};
    };
    std::map<std::pair<std::string, std::int64_t>, Pieces> grouped;
    for (const Json& drawn : document.at("shapes")) {
        const Shape shape = labelMeShapeOf(drawn);
        if (!shape.group || !shape.centre || drawn.value("shape_type", Json()) == "mask") {
            annotation.shapes.push_back(shape);
            continue;
        }
        const auto [entry, isNew] = grouped.try_emplace({shape.name, *shape.group}, Pieces{annotation.shapes.size()});
        Shape& whole = isNew ? annotation.shapes.emplace_back(shape) : annotation.shapes[entry->second.shape];
        whole.box = unionOf(whole.box, shape.box);
        entry->second.polygons.push_back(pointsOf(drawn));
    }
    for (const auto& [key, pieces] : grouped) {
        annotation.shapes[pieces.shape].centre = centreOf(pieces.polygons);
    }
    return annotation;
}

// An alarm under the usual threshold is left for the user to decide, and a head that was not seen is only a guess.
Annotation readReport(const Json& line, const fs::path& file) {
    const auto pointOf = [](const Json& part) { return Point{coordinateOf(part.at("x")), coordinateOf(part.at("y"))}; };
    Annotation annotation{file, line.at("image"), sizeIn(line, "width", "height")};
    for (const Json& found : line.at("cats")) {
        Label& cat = annotation.cats.emplace_back();
        cat.ignore = found.value("score", 1.0) < Options().threshold;
        if (const Json& head = found.at("head"); head.value("seen", true)) {
            cat.head = {pointOf(head), coordinateOf(head.at("radius"))};
            cat.tilt = found.contains("tilt") ? std::optional(wrappedDegrees(found["tilt"])) : std::nullopt;
        }
        if (found.contains("belly")) {
            cat.belly = pointOf(found["belly"]);
        }
        if (found.contains("body")) {
            const auto side = [&](const char* name) { return coordinateOf(found["body"].at(name)); };
            cat.body = Box{side("left"), side("top"), side("right"), side("bottom")};
        }
    }
    return annotation;
}

/// Parsed whole, a COCO file would take eight times its size. So its objects are cut out, and parsed one at a time.
struct CutText {
    /// With each line where it was.
    std::string rest;
    /// For each value of the text, what its list of annotations held.
    std::vector<std::vector<std::string_view>> objects;
};

CutText cutOutObjects(std::string_view text) {
    CutText cut;
    std::string_view key;
    std::size_t start = 0;
    int depth = 0;
    bool inList = false;
    for (std::size_t i = 0, next = 0; i < text.size(); i = next) {
        const char mark = text[i];
        next = i + 1;
        if (mark == '"') {
            while (next < text.size() && text[next] != '"') {
                next += text[next] == '\\' ? 2 : 1;
            }
            key = text.substr(i, ++next - i);
        } else if (mark == '[' || mark == '{') {
            if (++depth > kMaxNesting) {
                throw Error("its values are nested over the limit of " + std::to_string(kMaxNesting) + " deep");
            }
            cut.objects.resize(cut.objects.size() + (depth == 1 ? 1 : 0));
            start = depth == 3 ? i : start;
        } else if (mark == ']' || mark == '}') {
            if (--depth == 2 && inList) {
                cut.objects.back().push_back(text.substr(start, next - start));
            }
            inList = inList && depth >= 2;
        }
        if (!inList || mark == '\n') {
            cut.rest += text.substr(i, next - i);
        }
        inList = inList || (mark == '[' && depth == 2 && key == R"("annotations")");
    }
    return cut;
}

// JSON Lines are values in a row, and the other formats are one.
std::vector<Annotation> readValues(std::string_view text, const fs::path& file) {
    CutText cut = cutOutObjects(text);
    std::istringstream stream(std::move(cut.rest));
    if ((stream >> std::ws).eof()) {
        throw Error("it lists no pictures");
    }
    std::vector<Annotation> annotations;
    for (std::size_t i = 0; !(stream >> std::ws).eof(); ++i) {
        Json value;
        stream >> value;
        if (value.contains("shapes")) {
            annotations.push_back(readLabelMe(value, file));
        } else if (value.contains("images")) {
            std::ranges::move(readCoco(value, cut.objects.at(i), file), std::back_inserter(annotations));
        } else if (value.contains("cats") && value.contains("image")) {
            annotations.push_back(readReport(value, file));
        } else if (value.contains("cats")) {
            throw Error("this log is of a video, and names no pictures; save the frames and run fctf detect on them");
        } else {
            throw Error("value " + std::to_string(i + 1) + " is not COCO, LabelMe or the output of fctf detect");
        }
    }
    return annotations;
}

} // namespace

std::vector<Annotation> parseJson(std::string_view text, const fs::path& file) {
    try {
        return readValues(text, file);
    } catch (const Json::exception& error) {
        const std::string cause = error.what();
        throw Error("not valid as UTF-8 JSON of COCO, LabelMe or fctf detect: " + cause.substr(cause.find(' ') + 1));
    }
}

} // namespace fctf
