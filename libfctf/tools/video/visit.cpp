#include "visit.h"

#include <cmath>

#include <nlohmann/json.hpp>

#include "pipeline.h"

namespace fctf::video {
namespace {

double rounded(double value) {
    return std::round(value * 1000) / 1000;
}

} // namespace

std::string isoTimeOf(double unixTime) {
    const auto milliseconds = std::llround(unixTime * 1000);
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(milliseconds / 1000);
    return taken(g_date_time_format(time, "%FT%T.")) + std::to_string(1000 + milliseconds % 1000).substr(1) + 'Z';
}

Json jsonOf(const Visit& visit) {
    const auto orNull = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
    Json json{
        {"source", visit.when.source},
        {"start", rounded(visit.when.start)},
        {"time", visit.when.clock ? Json(isoTimeOf(*visit.when.clock)) : Json()},
        {"duration", rounded(visit.duration)},
        {"id", visit.id},
        {"name", orNull(visit.name)},
        {"score", rounded(visit.score)},
        {"zones", Json::object()},
        {"snapshot", orNull(visit.snapshot)},
        {"clip", visit.clips.empty() ? Json() : Json(visit.clips[0])},
        {"clip_start", rounded(visit.clipStart)},
        {"box", {rounded(visit.box.left), rounded(visit.box.top), rounded(visit.box.right), rounded(visit.box.bottom)}},
        {"view", orNull(visit.view)},
        {"places", Json::array()}};
    for (const auto& [zone, seconds] : visit.zones) {
        json["zones"][zone] = rounded(seconds);
    }
    for (const auto& [x, y, seconds] : visit.places) {
        json["places"].push_back({rounded(x), rounded(y), rounded(seconds)});
    }
    for (std::size_t i = 1; i < visit.clips.size(); ++i) {
        json["more_clips"].push_back(visit.clips[i]);
    }
    return json;
}

std::size_t hashOf(const Json& visit) {
    return std::hash<std::string>()(
        lineOf({visit.at("source"), visit.at("start"), visit.at("duration"), visit.value("box", Json())}));
}

void forEachPath(Json& visit, const std::function<void(Json&)>& use) {
    for (const char* key : {"snapshot", "clip", "view", "more_clips"}) {
        if (visit.contains(key)) {
            // A string is a range of one, and null of none.
            std::for_each(visit[key].begin(), visit[key].end(), use);
        }
    }
}

} // namespace fctf::video
