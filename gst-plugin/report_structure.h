#pragma once

#include <gst/gst.h>

#include <fctf/report.h>

namespace fctf::gst {

/// Sets the typed fields and the `json` string; docs/elements.md lists them.
void writeReport(const FrameReport& report, GstStructure* structure);

/// Sets what only the overlay needs: the zones, and the parts that are left out.
void writeAreas(const FrameReport& report, GstStructure* structure);

FrameReport readReport(const GstStructure* structure);

} // namespace fctf::gst
