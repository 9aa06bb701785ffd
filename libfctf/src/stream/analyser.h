#pragma once

#include <memory>

#include <tbb/task_arena.h>

#include "frame_search.h"
#include "motion_gate.h"
#include "tracker.h"

namespace fctf {

struct Findings {
    Layout layout;
    /// In stored pixels.
    std::vector<Cat> cats{};
    std::vector<Event> events{};
    bool searched = false;
};

/// Analyses each frame that it is given: the motion gate, then the search, then the tracker.
class Analyser {
public:
    Analyser(Model model, const StreamOptions& options);

    void configure(Model model, const StreamOptions& options);
    Findings analyse(const VideoFrame& frame, const Moment& now);
    /// Forgets all frames so far, and returns the events that end their visits.
    std::vector<Event> endVisits();

private:
    void changeLayout(const Layout& layout);
    void prepareSearch();
    void forgetPicture();
    std::vector<Box> changesIn(const VideoFrame& frame, double time);
    void updateSightings(std::vector<Box> changes, double time);
    [[nodiscard]] bool followingIsEnough(double time) const;
    std::vector<Cat> track(const Moment& now);

    Model model_;
    StreamOptions options_;
    std::unique_ptr<tbb::task_arena> arena_;
    Layout layout_;
    /// Made anew for each layout, and when an option changes what it would find.
    std::unique_ptr<FrameSearch> search_;
    MotionGate gate_;
    double nextFullLook_ = 0;
    /// Where the picture has changed since the last search, and when and how many frames ago that was.
    std::vector<Box> unsearched_;
    double lastSearch_ = 0;
    int framesFollowed_ = 0;
    /// What the searches have found in the picture as it is now.
    std::vector<Cat> sightings_;
    Tracker tracker_;
};

} // namespace fctf
