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

} // namespace fctf::gst
