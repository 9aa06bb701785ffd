#pragma once

#include <map>

#include <gst/gst.h>

#include <fctf/report.h>

namespace fctf::gst {

/// The type of fctf's regions of interest and GstAnalytics detections.
inline constexpr const char* kCatType = "cat";

/// Describes the cats of one stream to programs that do not know fctf: a region of interest for each body and, in a
/// build with the `analytics` feature, a GstAnalytics detection that is related to its track.
class StandardMetas {
public:
    /// The buffer must be writable.
    void attach(GstBuffer* buffer, const FrameReport& report);

private:
    /// By id.
    std::map<int, GstClockTime> firstSeen_;
};

} // namespace fctf::gst
