#pragma once

#include <optional>

#include <gst/gst.h>

#include <fctf/report.h>

namespace fctf::gst {

/// The element message `fctf`: the report, and the time fields that facedetect's message has.
GstMessage* messageOf(GstElement* sender, const FrameReport& report, const GstSegment& segment, GstClockTime timestamp,
                      GstClockTime duration);

/// Carries downstream the events that end a stream, which have no frame to travel on.
GstEvent* closingEventOf(const FrameReport& report);
std::optional<FrameReport> closingReportIn(GstEvent* event);

} // namespace fctf::gst
