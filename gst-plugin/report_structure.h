#pragma once

#include <gst/gst.h>

#include <fctf/report.h>

namespace fctf::gst {

/// Sets the typed fields and the `json` string; docs/elements.md lists them.
void writeReport(const FrameReport& report, GstStructure* structure);

FrameReport readReport(const GstStructure* structure);

} // namespace fctf::gst
