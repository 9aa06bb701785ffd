#pragma once

#include <deque>
#include <optional>
#include <vector>

#include <fctf/report.h>

namespace fctf::gst {

/// How many reports with events fctfdetect announces again after a flush, which may have emptied a queue.
inline constexpr std::size_t kReportsRepeated = 64;

/// Makes each event appear once although frames are dropped, repeated or flushed. Reports with events are
/// announced ahead of their frame, come again on the frame itself if it gets through, and again after a flush.
class EventLedger {
public:
    void announce(FrameReport report);

    /// The reports of dropped frames before this one, with only their events; then this one, without its
    /// events if it is a repeat.
    std::vector<FrameReport> arrive(FrameReport report);

    /// Those that are still waiting, for the end of the stream.
    std::vector<FrameReport> takeRest();

private:
    std::vector<FrameReport> takeBefore(std::uint64_t frame);

    /// Whether this is the first time that the report's events are given out.
    bool isNews(const FrameReport& report);

    std::deque<FrameReport> announced_;
    std::deque<FrameReport> told_;
    std::optional<FrameReport> last_;
};

} // namespace fctf::gst
