#include <map>

#include <nlohmann/json.hpp>

#include <fctf/error.h>
#include <fctf/image.h>

#include "geometry.h"
#include "importing/formats.h"
#include "words.h"

namespace fctf {
namespace {

using Json = nlohmann::json;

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

Shape wholeShapeOf(const Json& object, const Json& category) {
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

Shape shapeOf(const Json& object, const Json& category) {
    const auto faulty = [&](const std::string& cause) {
        const Json id = object.value("id", Json());
        return Shape{.name = category.at("name"),
                     .box = {},
                     .fault = cv::format("annotation %s: %s", id.is_number() ? id.dump().c_str() : "without an id",
                                         cause.c_str())};
    };
    try {
        return wholeShapeOf(object, category);
    } catch (const Error& error) {
        return faulty(error.what());
    } catch (const Json::exception&) {
        return faulty("its bbox, segmentation or keypoints are not as COCO has them");
    }
}

} // namespace

std::vector<Annotation> readCoco(const Json& document, const std::filesystem::path& file) {
    if (!document.contains("annotations") || !document.contains("categories")) {
        throw Error("this COCO file has no objects; give one such as instances_val2017.json");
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
    for (const Json& object : document.at("annotations")) {
        const auto find = [&](const auto& known, const std::string& field) {
            const auto found = known.find(keyOf(object.at(field)));
            if (found == known.end()) {
                throw Error("an annotation has the " + field + " " + keyOf(object.at(field)) +
                            ", which the file does not list");
            }
            return found->second;
        };
        annotations[find(pictures, "image_id")].shapes.push_back(shapeOf(object, *find(categories, "category_id")));
    }
    return annotations;
}

} // namespace fctf
