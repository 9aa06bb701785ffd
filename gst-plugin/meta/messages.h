#pragma once

#include <optional>

#include <gst/gst.h>

#include <fctf/report.h>

namespace fctf::gst {

/// The element message `fctf`: the report, and the time fields that facedetect's message has.
GstMessage* messageOf(GstElement* sender, const FrameReport& report, const GstSegment& segment, GstClockTime timestamp,
                      GstClockTime duration);

/// Carries a report downstream apart from its frame, which may be dropped, and which the last report lacks.
GstEvent* announcementOf(const FrameReport& report);
std::optional<FrameReport> reportAnnouncedBy(GstEvent* event);

} // namespace fctf::gst
