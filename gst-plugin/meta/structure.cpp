#include "meta/structure.h"

#include <cmath>

namespace fctf::gst {
namespace {

template <typename T, typename Convert>
void setList(GstStructure* structure, const char* field, const std::vector<T>& items, const Convert& structureOf) {
    GValue list = G_VALUE_INIT;
    g_value_init(&list, GST_TYPE_ARRAY);
    for (const T& item : items) {
        GValue value = G_VALUE_INIT;
        g_value_take_boxed(g_value_init(&value, GST_TYPE_STRUCTURE), structureOf(item));
        gst_value_array_append_and_take_value(&list, &value);
    }
    gst_structure_take_value(structure, field, &list);
}

std::vector<const GstStructure*> listIn(const GstStructure* structure, const char* field) {
    std::vector<const GstStructure*> items;
    const GValue* list = gst_structure_get_value(structure, field);
    for (guint i = 0; list != nullptr && i < gst_value_array_get_size(list); ++i) {
        items.push_back(gst_value_get_structure(gst_value_array_get_value(list, i)));
    }
    return items;
}

// A field that another program left out reads as 0.
template <typename T> T fieldOf(const GstStructure* structure, const char* field, gboolean (*get)(const GstStructure*, const gchar*, T*)) {
    T value{};
    get(structure, field, &value);
    return value;
}

double numberIn(const GstStructure* structure, const char* field) {
    return fieldOf(structure, field, gst_structure_get_double);
}

GstStructure* structureOf(const Cat& cat, double headAspect) {
    GstStructure* structure = gst_structure_new_empty("cat");
    for (const auto& [field, value] : {std::pair{"score", cat.score},
                                       {"head-x", cat.head.centre.x},
                                       {"head-y", cat.head.centre.y},
                                       {"head-radius", cat.head.radius},
                                       {"head-radius-x", cat.head.radius * headAspect},
                                       {"belly-x", cat.belly.x},
                                       {"belly-y", cat.belly.y}}) {
        gst_structure_set(structure, field, G_TYPE_DOUBLE, value, nullptr);
    }
    return structure;
}

Cat catIn(const GstStructure* structure) {
    return {{{numberIn(structure, "head-x"), numberIn(structure, "head-y")}, numberIn(structure, "head-radius")},
            {numberIn(structure, "belly-x"), numberIn(structure, "belly-y")},
            numberIn(structure, "score")};
}

} // namespace

void writeReport(const FrameReport& report, GstStructure* structure) {
    gst_structure_set(structure, "frame", G_TYPE_UINT64, guint64{report.frame}, nullptr);
    if (report.pts) {
        gst_structure_set(structure, "pts", G_TYPE_DOUBLE, *report.pts, nullptr);
    }
    gst_structure_set(structure, "fresh", G_TYPE_BOOLEAN, static_cast<gboolean>(report.fresh), nullptr);
    gst_structure_set(structure, "width", G_TYPE_INT, report.width, "height", G_TYPE_INT, report.height, nullptr);
    setList(structure, "cats", report.cats, [&](const Cat& cat) { return structureOf(cat, report.headAspect); });
    gst_structure_set(structure, "json", G_TYPE_STRING, toJson(report).c_str(), nullptr);
}

FrameReport readReport(const GstStructure* structure) {
    FrameReport report;
    report.frame = fieldOf(structure, "frame", gst_structure_get_uint64);
    if (gst_structure_has_field(structure, "pts") != FALSE) {
        report.pts = numberIn(structure, "pts");
    }
    report.fresh = fieldOf(structure, "fresh", gst_structure_get_boolean) != FALSE;
    report.width = fieldOf(structure, "width", gst_structure_get_int);
    report.height = fieldOf(structure, "height", gst_structure_get_int);
    for (const GstStructure* cat : listIn(structure, "cats")) {
        report.cats.push_back(catIn(cat));
        report.headAspect = numberIn(cat, "head-radius-x") / report.cats.back().head.radius;
    }
    return report;
}

} // namespace fctf::gst
