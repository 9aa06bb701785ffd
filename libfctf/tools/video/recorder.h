#pragma once

#include <fctf/stream.h>

#include "clips.h"

namespace fctf::video {

struct RecorderOptions {
    Model model = Model::builtIn();
    StreamOptions stream{};
    /// The most frames searched in a second; with 0, all.
    double rate = 0;
    /// A clip that reaches this size goes on in another file.
    std::uintmax_t clipBytes = UINTMAX_MAX;
    /// A camera's files are final at once, and its clips are capped. Otherwise they are drafts.
    bool live = false;
};

/// Turns the frames of one camera, or of one recorder's consecutive files, into visits with their pictures and clips.
class Recorder {
public:
    using Complain = std::function<void(const Error&)>;

    /// What cannot be written goes to `complain`; unless that throws, the visits go on without it.
    Recorder(Folder& folder, const RecorderOptions& options, Complain complain);

    /// Returns a report if the frame was searched. Call record() next.
    std::optional<FrameReport> search(const Frame& frame, const When& when);
    /// Ends every visit, and returns the report that says so. Call record() next.
    FrameReport finish();
    /// Does the writing that the last frame calls for, and returns the visits that have ended. Apart from search(), so
    /// that an alert need not wait for the disk.
    std::vector<Visit> record(Packets packets);

    /// Makes the frame the picture of the source, on which the page shows the places of the visits from now on.
    void showView(const Frame& frame, const FrameReport& report, const std::string& key, const std::string& title);
    /// The best picture so far of a cat that is here or has just left; empty if there is none.
    [[nodiscard]] std::string bestJpegOf(int id) const;
    /// Whether no cat is in view or awaited, and no clip is open.
    [[nodiscard]] bool isIdle() const { return cats_.empty() && !clips_.isOpen(); }

private:
    struct Followed {
        Visit visit;
        double first = 0;
        double last = 0;
        bool entered = false;
        Frame best{};
        /// Seconds, by the column and row of a grid.
        std::map<std::pair<int, int>, double> stood{};
    };

    void follow(const Frame& frame, const FrameReport& report);
    void take(const std::vector<Event>& events);
    Visit complete(Followed& cat);
    void attempt(const std::function<void()>& work);
    [[nodiscard]] std::string stemAt(const When& when) const;

    Folder& folder_;
    bool live_;
    double step_;
    Complain complain_;
    Stream stream_;
    Pace pace_;
    Clips clips_;
    std::string view_;
    std::map<int, Followed> cats_;
    std::vector<Followed> left_;

    /// Of the last frame.
    double now_ = 0;
    When when_;
    Orientation orientation_ = Orientation::Upright;
    /// Whether the next record() ends the clip, as time starts anew.
    bool breaks_ = false;
    /// After a failure, no clip is tried before this time.
    double retryAt_ = -HUGE_VAL;
};

/// Of a frame, with the report drawn on it, at a size for a page or a message.
std::string jpegOf(const Frame& frame, const FrameReport& drawn);

} // namespace fctf::video
