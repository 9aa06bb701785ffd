#pragma once

#include <map>

#include <gst/gst.h>

#include <fctf/report.h>

namespace fctf::gst {

/// Adds GstAnalytics metadata to the frames of one stream: a detection for each head, related to its track.
/// It does nothing in a build without the `analytics` feature.
class AnalyticsWriter {
public:
    void attach(GstBuffer* buffer, const FrameReport& report);

private:
    /// By id.
    std::map<int, GstClockTime> firstSeen_;
};

} // namespace fctf::gst
