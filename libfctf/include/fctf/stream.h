#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fctf/detector.h>
#include <fctf/report.h>

namespace fctf {

/// A grey picture that is stretched over the frame. A cat whose anchorOf() is on its black is left out. Black is at
/// most a sixteenth of the brightest level, so a mask may be 0s and 1s, or painted over a snapshot.
struct Mask {
    int width = 0;
    int height = 0;
    /// Row by row.
    std::vector<std::uint8_t> pixels;
};

/// Reads zones as "counter=x,y,x,y,x,y;door=...": for each a name, and three or more corners in order around it.
/// Throws an Error that names the zone and the cause.
FCTF_API std::vector<Zone> parseZones(std::string_view text);

struct StreamOptions {
    Options search{};
    /// Follow cats from frame to frame, with ids, smoothed poses and events.
    bool track = true;
    /// Search only where the picture has changed, and everywhere now and then.
    bool motionGate = true;
    /// Analyse one frame in this many.
    int interval = 1;
    /// Where a cat's anchorOf() may be, in the frame's pixels. The default radii follow its size.
    std::optional<Box> region{};
    std::shared_ptr<const Mask> mask{};
    /// A name for the reports.
    std::string source{};
    /// The seconds that a cat may be unseen before it leaves. With 0, that is 3, but 10 for a cat that vanished
    /// away from the frame's edge. Any other value holds for every cat.
    double leaveAfter = 0;
    /// Their names must differ. With tracking, they give ZoneEnter and ZoneLeave between a cat's Enter and its Leave.
    std::vector<Zone> zones{};
};

struct VideoFrame {
    ImageView image;
    /// In seconds. A frame without one is taken to come `duration` after the one before, or if live, when it arrives.
    std::optional<double> pts{};
    double duration = 1.0 / 30;
    Orientation orientation = Orientation::Upright;
    /// A pixel's width over its height.
    double pixelAspect = 1;
    /// Whether odd and even rows were taken at different times.
    bool interlaced = false;
    /// Whether it comes from a source that cannot wait, such as a camera.
    bool live = false;
};

/// The longest that Stream::process() waits for the analysis of a live frame.
inline constexpr std::chrono::milliseconds kLiveWait{20};

/// Finds and follows the cats of one video. Call it from one thread at a time. Methods throw an Error for
/// options out of range and for malformed frames.
class FCTF_API Stream {
public:
    explicit Stream(Model model = Model::builtIn(), const StreamOptions& options = {});
    Stream(Stream&&) noexcept;
    Stream& operator=(Stream&&) noexcept;
    ~Stream();

    /// Takes effect from the next frame on, or on a live source from the next analysis. Visits go on. If it throws,
    /// nothing has changed.
    void configure(Model model, const StreamOptions& options);

    /// The frame's pixels are not used after it returns. Frames that are not live give the same reports on
    /// every run. A live frame is analysed on another thread: if that takes too long, it and those after it
    /// get the earlier poses until the result is in.
    FrameReport process(const VideoFrame& frame);

    /// For a jump such as a seek: ends every visit. The next report has their Leave events; but it does not
    /// wait for the analysis of a live frame, and then they come with the first report after that.
    void restart();

    /// For the end of the video: ends every visit. The report, which follows the last frame, has only events.
    FrameReport finish();

private:
    class State;
    std::unique_ptr<State> state_;
};

} // namespace fctf
