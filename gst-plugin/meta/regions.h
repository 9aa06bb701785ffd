#pragma once

#include <gst/gst.h>

#include <fctf/report.h>

namespace fctf::gst {

/// Adds a region of interest of type `cat` around each cat's head and body. The buffer must be writable.
void attachRegions(GstBuffer* buffer, const FrameReport& report);

} // namespace fctf::gst
