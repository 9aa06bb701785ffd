#include "meta/messages.h"

#include <fctf/gstmeta.h>

#include "meta/structure.h"

namespace fctf::gst {
namespace {

GstStructure* structureOf(const FrameReport& report) {
    GstStructure* structure = gst_structure_new_empty(FCTF_GST_MESSAGE_NAME);
    writeReport(report, structure);
    return structure;
}

} // namespace

GstMessage* messageOf(GstElement* sender, const FrameReport& report, const GstSegment& segment, GstClockTime timestamp,
                      GstClockTime duration) {
    GstStructure* structure = structureOf(report);
    const bool timed = segment.format == GST_FORMAT_TIME;
    const GstClockTime streamTime =
        timed ? gst_segment_to_stream_time(&segment, GST_FORMAT_TIME, timestamp) : GST_CLOCK_TIME_NONE;
    const GstClockTime runningTime =
        timed ? gst_segment_to_running_time(&segment, GST_FORMAT_TIME, timestamp) : GST_CLOCK_TIME_NONE;
    for (const auto& [field, time] : {std::pair{"timestamp", timestamp},
                                      {"stream-time", streamTime},
                                      {"running-time", runningTime},
                                      {"duration", duration}}) {
        gst_structure_set(structure, field, G_TYPE_UINT64, time, nullptr);
    }
    return gst_message_new_element(GST_OBJECT(sender), structure);
}

GstEvent* announcementOf(const FrameReport& report) {
    return gst_event_new_custom(GST_EVENT_CUSTOM_DOWNSTREAM, structureOf(report));
}

std::optional<FrameReport> reportAnnouncedBy(GstEvent* event) {
    return gst_event_has_name(event, FCTF_GST_MESSAGE_NAME) != FALSE
               ? std::optional(readReport(gst_event_get_structure(event)))
               : std::nullopt;
}

} // namespace fctf::gst
