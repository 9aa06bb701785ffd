#include <map>

#include <nlohmann/json.hpp>

#include <fctf/error.h>

#include "geometry.h"
#include "importing/formats.h"

namespace fctf {
namespace {

using Json = nlohmann::json;

std::vector<Point> pointsOf(const Json& drawn) {
    std::vector<Point> points;
    for (const Json& point : drawn.at("points")) {
        points.push_back({coordinateOf(point.at(0)), coordinateOf(point.at(1))});
    }
    return points;
}

Shape shapeOf(const Json& drawn) {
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
    } else if (type != "rectangle" && points.size() == 2) {
        shape.tilt = slopeThrough(points[0], points[1]);
    } else if (type == "polygon" || type.is_null()) {
        shape.centre = centreOf({points});
    }
    if (const Json group = drawn.value("group_id", Json()); !group.is_null()) {
        shape.group = wholeOf(group);
    }
    return shape;
}

} // namespace

Annotation readLabelMe(const Json& document, const std::filesystem::path& file) {
    Annotation annotation{.source = file,
                          .picture = document.at("imagePath"),
                          .size = sizeIn(document, "imageWidth", "imageHeight"),
                          .alone = true};
    // Polygons of one name and group are the pieces of one thing, which something in front of it has cut apart.
    struct Pieces {
        std::size_t shape;
        std::vector<std::vector<Point>> polygons{};
    };
    std::map<std::pair<std::string, std::int64_t>, Pieces> grouped;
    for (const Json& drawn : document.at("shapes")) {
        const Shape shape = shapeOf(drawn);
        if (!shape.group || !shape.centre) {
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

} // namespace fctf
