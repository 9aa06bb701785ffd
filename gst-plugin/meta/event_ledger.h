#pragma once

#include <deque>
#include <optional>
#include <vector>

#include <fctf/report.h>

namespace fctf::gst {

/// Makes each event appear once although elements such as videorate drop and repeat frames. Reports with
/// events come twice: announced ahead of their frame, and on the frame itself if it gets through.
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

    std::deque<FrameReport> announced_;
    std::optional<FrameReport> last_;
};

} // namespace fctf::gst
