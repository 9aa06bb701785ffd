#pragma once

#include <optional>

#include <fctf/report.h>

namespace fctf::gst {

struct FramingOptions {
    /// The window's width over its height, in the frame's pixels.
    double shape = 1;
    /// How much smaller the window may be than the largest that fits in the frame.
    double maxZoom = 3;
    /// About how many seconds a move takes.
    double ease = 1;
    /// The seconds that the window waits for the cats to come back.
    double hold = 2;
    /// Whether the window may reach outside the frame, to show all of it.
    bool borders = true;
};

/// Moves a window as a camera operator would: not at all while the cats are well inside it, and smoothly otherwise.
class Framing {
public:
    /// The window for a frame that comes `seconds` after the last. The first is where it should be at once.
    Box follow(const FrameReport& report, double seconds, const FramingOptions& options);

private:
    /// The window is drawn to `lead_`, and that to the goal, so that a move starts and ends gently.
    std::optional<Box> goal_;
    Box lead_;
    Box window_;
    /// Around the cats, while they are seen or awaited.
    std::optional<Box> cats_;
    double unseen_ = 0;
};

} // namespace fctf::gst
