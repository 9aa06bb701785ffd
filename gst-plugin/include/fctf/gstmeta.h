/* Reads what fctfdetect found, from a buffer or a bus message, in C99 or C++. It is all inline, and needs only
 * GStreamer. A report is a GstStructure that its buffer or message owns, with the texts that are read
 * from it; NULL counts as an empty one. */
#ifndef FCTF_GSTMETA_H
#define FCTF_GSTMETA_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C */
#include <math.h>

#include <gst/gst.h>

#include <fctf/fctf.h>

#define FCTF_GST_META_NAME "FctfPoseMeta"
#define FCTF_GST_MESSAGE_NAME "fctf"

/** NULL if the buffer has no pose meta. */
static inline const GstStructure* fctf_gst_buffer_report(GstBuffer* buffer) {
    GstCustomMeta* meta = gst_buffer_get_custom_meta(buffer, FCTF_GST_META_NAME);
    return meta ? gst_custom_meta_get_structure(meta) : NULL;
}

/** NULL for any message but fctfdetect's own. */
static inline const GstStructure* fctf_gst_message_report(GstMessage* message) {
    return gst_message_has_name(message, FCTF_GST_MESSAGE_NAME) ? gst_message_get_structure(message) : NULL;
}

/** One line, as fctflog writes it. */
static inline const char* fctf_gst_json(const GstStructure* report) {
    const char* json = report ? gst_structure_get_string(report, "json") : NULL;
    return json ? json : "null";
}

/** An element of a field that is an array; NULL past the last. */
static inline const GValue* fctf_gst_value(const GstStructure* structure, const char* field, size_t index) {
    const GValue* items = structure ? gst_structure_get_value(structure, field) : NULL;
    return items && index < gst_value_array_get_size(items) ? gst_value_array_get_value(items, (guint)index) : NULL;
}

/** An item of the list "cats" or "events", for its typed fields; NULL past the last. */
static inline const GstStructure* fctf_gst_item(const GstStructure* report, const char* list, size_t index) {
    const GValue* item = fctf_gst_value(report, list, index);
    return item ? gst_value_get_structure(item) : NULL;
}

/** A field that is a double, such as a report's "pts", or `absent`. */
static inline double fctf_gst_number(const GstStructure* structure, const char* field, double absent) {
    double number = 0;
    return structure && gst_structure_get_double(structure, field, &number) ? number : absent;
}

/** A field that is a boolean, such as a report's "fresh", or `absent`. */
static inline bool fctf_gst_flag(const GstStructure* structure, const char* field, bool absent) {
    gboolean flag = FALSE;
    return structure && gst_structure_get_boolean(structure, field, &flag) ? flag != FALSE : absent;
}

/** A field that is a string, such as a report's "source", or an empty one. */
static inline const char* fctf_gst_text(const GstStructure* structure, const char* field) {
    const char* text = structure ? gst_structure_get_string(structure, field) : NULL;
    return text ? text : "";
}

/** Fills in a cat, or returns false past the last. */
static inline bool fctf_gst_cat(const GstStructure* report, size_t index, fctf_cat* cat) {
    const GstStructure* item = fctf_gst_item(report, "cats", index);
    if (!item) {
        return false;
    }
    cat->head_x = fctf_gst_number(item, "head-x", 0);
    cat->head_y = fctf_gst_number(item, "head-y", 0);
    cat->head_radius = fctf_gst_number(item, "head-radius", 0);
    cat->belly_x = fctf_gst_number(item, "belly-x", 0);
    cat->belly_y = fctf_gst_number(item, "belly-y", 0);
    cat->score = fctf_gst_number(item, "score", 0);
    cat->tilt = fctf_gst_number(item, "tilt", NAN);
    cat->id = 0;
    gst_structure_get_int(item, "id", &cat->id);
    cat->body_left = fctf_gst_number(item, "body-left", 0);
    cat->body_top = fctf_gst_number(item, "body-top", 0);
    cat->body_right = fctf_gst_number(item, "body-right", 0);
    cat->body_bottom = fctf_gst_number(item, "body-bottom", 0);
    cat->head_seen = fctf_gst_flag(item, "head-seen", true);
    cat->entered = fctf_gst_flag(item, "entered", false);
    cat->name = fctf_gst_text(item, "name");
    return true;
}

/** The name of one of the zones in which that cat stands; NULL past the last. */
static inline const char* fctf_gst_cat_zone(const GstStructure* report, size_t cat, size_t index) {
    const GValue* zone = fctf_gst_value(fctf_gst_item(report, "cats", cat), "zones", index);
    return zone ? g_value_get_string(zone) : NULL;
}

/** Fills in an event, or returns false past the last. */
static inline bool fctf_gst_event(const GstStructure* report, size_t index, fctf_event* event) {
    const GstStructure* item = fctf_gst_item(report, "events", index);
    if (!item) {
        return false;
    }
    const char* type = fctf_gst_text(item, "type");
    event->type = g_strcmp0(type, "leave") == 0        ? FCTF_EVENT_LEAVE
                  : g_strcmp0(type, "zone-enter") == 0 ? FCTF_EVENT_ZONE_ENTER
                  : g_strcmp0(type, "zone-leave") == 0 ? FCTF_EVENT_ZONE_LEAVE
                                                       : FCTF_EVENT_ENTER;
    event->id = 0;
    gst_structure_get_int(item, "id", &event->id);
    event->duration = fctf_gst_number(item, "duration", 0);
    event->best_pts = fctf_gst_number(item, "best-pts", NAN);
    event->name = fctf_gst_text(item, "name");
    event->zone = fctf_gst_text(item, "zone");
    return true;
}
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
