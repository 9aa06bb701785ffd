#include <fctf/json.h>

#include <array>
#include <cmath>

#include <nlohmann/json.hpp>

namespace fctf {
namespace {

using Json = nlohmann::ordered_json;

double rounded(double value, double unitsInOne) {
    return std::round(value * unitsInOne) / unitsInOne;
}

Json jsonOf(const Point& point) {
    return {{"x", rounded(point.x, 100)}, {"y", rounded(point.y, 100)}};
}

Json jsonOf(const Box& box) {
    return {{"left", rounded(box.left, 100)},
            {"top", rounded(box.top, 100)},
            {"right", rounded(box.right, 100)},
            {"bottom", rounded(box.bottom, 100)}};
}

Json jsonOf(const std::vector<Cat>& cats, double headAspect = 1) {
    Json list = Json::array();
    for (const Cat& cat : cats) {
        Json head = jsonOf(cat.head.centre);
        head["radius"] = rounded(cat.head.radius, 100);
        if (std::abs(headAspect - 1) > 0.01) {
            head["radius_x"] = rounded(cat.head.radius * headAspect, 100);
        }
        head["seen"] = cat.headSeen;
        const bool tracked = cat.id > 0;
        Json& entry = list.emplace_back(tracked ? Json{{"id", cat.id}} : Json::object());
        // Sure cats differ only in the last digits, which rank them.
        entry["score"] = rounded(cat.score, 1e9);
        if (tracked) {
            entry["entered"] = cat.entered;
        }
        if (!cat.name.empty()) {
            entry["name"] = cat.name;
        }
        if (cat.zones) {
            entry["zones"] = *cat.zones;
        }
        entry.update({{"body", jsonOf(boxAround(cat, headAspect))}, {"head", head}, {"belly", jsonOf(cat.belly)}});
        if (cat.headSeen && cat.tilt) {
            // Adding 0 turns -0 into 0.
            entry["tilt"] = rounded(*cat.tilt, 10) + 0.0;
        }
    }
    return list;
}

Json secondsOf(std::optional<double> seconds) {
    return seconds ? Json(rounded(*seconds, 1e6)) : Json();
}

Json jsonOf(const std::vector<Event>& events) {
    Json list = Json::array();
    for (const Event& event : events) {
        Json& entry = list.emplace_back(Json{{"type", nameOf(event.type)}, {"id", event.id}});
        if (!event.name.empty()) {
            entry["name"] = event.name;
        }
        if (!event.zone.empty()) {
            entry["zone"] = event.zone;
        }
        if (event.type == Event::Type::Leave || event.type == Event::Type::ZoneLeave) {
            entry["duration"] = secondsOf(event.duration);
        }
        if (event.type == Event::Type::Leave) {
            entry["best_pts"] = secondsOf(event.bestPts);
        }
    }
    return list;
}

std::string lineOf(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace

const char* nameOf(Event::Type type) {
    return std::array{"enter", "leave", "zone-enter", "zone-leave"}.at(static_cast<std::size_t>(type));
}

std::string toJson(const PictureReport& report) {
    return lineOf(
        {{"image", report.image}, {"width", report.width}, {"height", report.height}, {"cats", jsonOf(report.cats)}});
}

std::string toJson(const FrameReport& report) {
    Json json{{"frame", report.frame},          {"pts", secondsOf(report.pts)},
              {"fresh", report.fresh},          {"width", report.width},
              {"height", report.height},        {"cats", jsonOf(report.cats, report.headAspect)},
              {"events", jsonOf(report.events)}};
    if (!report.source.empty()) {
        json["source"] = report.source;
    }
    if (!report.time.empty()) {
        json["time"] = report.time;
    }
    return lineOf(json);
}

} // namespace fctf
