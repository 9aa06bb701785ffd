#include "report_structure.h"

#include <functional>

#include <gst/video/video.h>

#include <fctf/gstmeta.h>
#include <fctf/json.h>

namespace fctf::gst {
namespace {

GValue valueOf(GstStructure* structure) {
    GValue value = G_VALUE_INIT;
    g_value_take_boxed(g_value_init(&value, GST_TYPE_STRUCTURE), structure);
    return value;
}

GValue valueOf(const std::string& text) {
    GValue value = G_VALUE_INIT;
    g_value_take_string(g_value_init(&value, G_TYPE_STRING), g_utf8_make_valid(text.c_str(), -1));
    return value;
}

template <typename T, typename Convert>
void setList(GstStructure* structure, const char* field, const std::vector<T>& items, const Convert& convert) {
    GValue list = G_VALUE_INIT;
    g_value_init(&list, GST_TYPE_ARRAY);
    for (const T& item : items) {
        GValue value = valueOf(convert(item));
        gst_value_array_append_and_take_value(&list, &value);
    }
    gst_structure_take_value(structure, field, &list);
}

// Unlike an array of values, a buffer costs nothing to copy from meta to meta.
template <typename T> void setPacked(GstStructure* structure, const char* field, const std::vector<T>& items) {
    if (!items.empty()) {
        g_autoptr(GstBuffer) bytes = gst_buffer_new_memdup(items.data(), items.size() * sizeof(T));
        gst_structure_set(structure, field, GST_TYPE_BUFFER, bytes, nullptr);
    }
}

template <typename T> std::vector<T> packedIn(const GstStructure* structure, const char* field) {
    g_autoptr(GstBuffer) bytes = nullptr;
    gst_structure_get(structure, field, GST_TYPE_BUFFER, &bytes, nullptr);
    std::vector<T> items(bytes != nullptr ? gst_buffer_get_size(bytes) / sizeof(T) : 0);
    if (!items.empty()) {
        gst_buffer_extract(bytes, 0, items.data(), items.size() * sizeof(T));
    }
    return items;
}

// A field that another program left out reads as 0.
template <typename T>
T fieldOf(const GstStructure* structure, const char* field, gboolean (*get)(const GstStructure*, const gchar*, T*)) {
    T value{};
    get(structure, field, &value);
    return value;
}

std::optional<double> ifKnown(double number) {
    return std::isnan(number) ? std::nullopt : std::optional(number);
}

void setIfKnown(GstStructure* structure, const char* field, std::optional<double> number) {
    if (number) {
        gst_structure_set(structure, field, G_TYPE_DOUBLE, *number, nullptr);
    }
}

void setIfKnown(GstStructure* structure, const char* field, const std::string& text) {
    if (!text.empty()) {
        GValue value = valueOf(text);
        gst_structure_take_value(structure, field, &value);
    }
}

GstStructure* structureOf(const Cat& cat, double headAspect) {
    GstStructure* structure =
        gst_structure_new("cat", "head-seen", G_TYPE_BOOLEAN, static_cast<gboolean>(cat.headSeen), nullptr);
    const Box body = boxAround(cat, headAspect);
    for (const auto& [field, value] : {std::pair{"score", cat.score},
                                       {"body-left", body.left},
                                       {"body-top", body.top},
                                       {"body-right", body.right},
                                       {"body-bottom", body.bottom},
                                       {"head-x", cat.head.centre.x},
                                       {"head-y", cat.head.centre.y},
                                       {"head-radius", cat.head.radius},
                                       {"head-radius-x", cat.head.radius * headAspect},
                                       {"belly-x", cat.belly.x},
                                       {"belly-y", cat.belly.y}}) {
        gst_structure_set(structure, field, G_TYPE_DOUBLE, value, nullptr);
    }
    setIfKnown(structure, "tilt", cat.headSeen ? cat.tilt : std::nullopt);
    if (cat.id > 0) {
        gst_structure_set(structure, "id", G_TYPE_INT, cat.id, "entered", G_TYPE_BOOLEAN,
                          static_cast<gboolean>(cat.entered), nullptr);
    }
    setIfKnown(structure, "name", cat.name);
    if (cat.zones) {
        setList(structure, "zones", *cat.zones, std::identity());
    }
    return structure;
}

GstStructure* structureOfEvent(const Event& event) {
    const bool leaves = event.type == Event::Type::Leave || event.type == Event::Type::ZoneLeave;
    GstStructure* structure =
        gst_structure_new("event", "type", G_TYPE_STRING, nameOf(event.type), "id", G_TYPE_INT, event.id, nullptr);
    setIfKnown(structure, "name", event.name);
    setIfKnown(structure, "zone", event.zone);
    setIfKnown(structure, "duration", leaves ? std::optional(event.duration) : std::nullopt);
    setIfKnown(structure, "best-pts", event.bestPts);
    return structure;
}

} // namespace

void writeReport(const FrameReport& report, GstStructure* structure) {
    gst_structure_set(structure, "frame", G_TYPE_UINT64, guint64{report.frame}, nullptr);
    setIfKnown(structure, "pts", report.pts);
    gst_structure_set(structure, "fresh", G_TYPE_BOOLEAN, static_cast<gboolean>(report.fresh), nullptr);
    gst_structure_set(structure, "width", G_TYPE_INT, report.width, "height", G_TYPE_INT, report.height, nullptr);
    gst_structure_set(structure, "orientation", GST_TYPE_VIDEO_ORIENTATION_METHOD, static_cast<int>(report.orientation),
                      nullptr);
    setList(structure, "cats", report.cats, [&](const Cat& cat) { return structureOf(cat, report.headAspect); });
    setList(structure, "events", report.events, structureOfEvent);
    setIfKnown(structure, "source", report.source);
    setIfKnown(structure, "time", report.time);
    gst_structure_set(structure, "json", G_TYPE_STRING, toJson(report).c_str(), nullptr);
}

void writeAreas(const FrameReport& report, GstStructure* structure) {
    if (!report.zones.empty()) {
        setList(structure, "zones", report.zones, [](const Zone& zone) {
            GstStructure* fields = gst_structure_new_empty("zone");
            setIfKnown(fields, "name", zone.name);
            setPacked(fields, "corners", zone.corners);
            return fields;
        });
    }
    setPacked(structure, "left-out", report.leftOut);
}

FrameReport readReport(const GstStructure* structure) {
    FrameReport report;
    report.frame = fieldOf(structure, "frame", gst_structure_get_uint64);
    report.pts = ifKnown(fctf_gst_number(structure, "pts", NAN));
    report.fresh = fctf_gst_flag(structure, "fresh", false);
    report.width = fieldOf(structure, "width", gst_structure_get_int);
    report.height = fieldOf(structure, "height", gst_structure_get_int);
    int orientation = 0;
    gst_structure_get_enum(structure, "orientation", GST_TYPE_VIDEO_ORIENTATION_METHOD, &orientation);
    report.orientation = static_cast<Orientation>(orientation);
    for (fctf_cat cat{}; fctf_gst_cat(structure, report.cats.size(), &cat);) {
        const std::size_t index = report.cats.size();
        const GstStructure* fields = fctf_gst_item(structure, "cats", index);
        if (cat.head_radius > 0) {
            report.headAspect = fctf_gst_number(fields, "head-radius-x", cat.head_radius) / cat.head_radius;
        }
        report.cats.push_back({{{cat.head_x, cat.head_y}, cat.head_radius},
                               {cat.belly_x, cat.belly_y},
                               cat.score,
                               cat.id,
                               ifKnown(cat.tilt),
                               {cat.body_left, cat.body_top, cat.body_right, cat.body_bottom},
                               cat.head_seen,
                               cat.entered,
                               cat.name});
        if (gst_structure_has_field(fields, "zones") != FALSE) {
            std::vector<std::string>& zones = report.cats.back().zones.emplace();
            while (const char* zone = fctf_gst_cat_zone(structure, index, zones.size())) {
                zones.emplace_back(zone);
            }
        }
    }
    for (fctf_event event{}; fctf_gst_event(structure, report.events.size(), &event);) {
        report.events.push_back({static_cast<Event::Type>(event.type), event.id, event.duration,
                                 ifKnown(event.best_pts), event.name, event.zone});
    }
    while (const GstStructure* zone = fctf_gst_item(structure, "zones", report.zones.size())) {
        report.zones.push_back({fctf_gst_text(zone, "name"), packedIn<Point>(zone, "corners")});
    }
    report.leftOut = packedIn<Box>(structure, "left-out");
    report.source = fctf_gst_text(structure, "source");
    report.time = fctf_gst_text(structure, "time");
    return report;
}

} // namespace fctf::gst
