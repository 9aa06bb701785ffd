#include <nlohmann/json.hpp>

#include <fctf/detector.h>

#include "geometry.h"
#include "importing/formats.h"

namespace fctf {

// An alarm under the usual threshold is left for the user to decide.
Annotation readReport(const nlohmann::json& line, const std::filesystem::path& file) {
    const auto pointOf = [](const nlohmann::json& part) {
        return Point{coordinateOf(part.at("x")), coordinateOf(part.at("y"))};
    };
    Annotation annotation{file, line.at("image"), sizeIn(line, "width", "height")};
    for (const nlohmann::json& cat : line.at("cats")) {
        annotation.cats.push_back({{pointOf(cat.at("head")), coordinateOf(cat.at("head").at("radius"))},
                                   cat.contains("belly") ? std::optional(pointOf(cat["belly"])) : std::nullopt,
                                   cat.value("score", 1.0) < Options().threshold,
                                   cat.contains("tilt") ? std::optional(wrappedDegrees(cat["tilt"])) : std::nullopt});
    }
    return annotation;
}

} // namespace fctf
