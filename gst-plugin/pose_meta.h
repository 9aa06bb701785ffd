#pragma once

#include <optional>

#include <gst/gst.h>

#include <fctf/report.h>

namespace fctf::gst {

/// Call it once in a process.
void registerPoseMeta();

/// Replaces the buffer's pose meta, if it has one. The buffer must be writable.
void attachPoseMeta(GstBuffer* buffer, const FrameReport& report);

/// In the pixels of the visible part, even if a crop meta has been added or changed since the search.
std::optional<FrameReport> poseMetaOf(GstBuffer* buffer);

/// The report for a frame of this size that shows only the window. Cats outside that are left out.
FrameReport seenThrough(const Box& window, int width, int height, FrameReport report);

} // namespace fctf::gst
