#pragma once

#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "track.h"

namespace fctf {

/// Turns each frame's sightings into cats with ids, and their visits into events.
class Tracker {
public:
    /// Searches around where a cat should be, for a sighting that may score under the threshold.
    using LookCloser = std::function<std::optional<Cat>(const Cat& expected)>;

    /// Only sightings that reach `threshold` start a track. Returns the cats to report, by id.
    std::vector<Cat> update(std::span<const Cat> sightings, double threshold, const Moment& now,
                            const LookCloser& lookCloser);

    /// The cats that have been seen but have not entered yet.
    [[nodiscard]] std::vector<Cat> newcomers(double time) const;

    /// No cat is reported again until it has been seen in the new frames.
    void remap(const PointMap& map);

    void endAll();

    /// The events since the last call.
    std::vector<Event> takeEvents() { return std::exchange(events_, {}); }

private:
    struct Visit {
        Track track;
        /// Its last sighting that reached the threshold, and when that was.
        Circle lastClearHead;
        double lastClear = 0;
        /// When it last had a firm sighting in that place.
        double lastFirm = 0;
        /// Towards entering, in seconds of good sightings.
        double evidence = 0;
        bool entered = false;
        bool seenInEveryFrame = false;
        /// Frames in a row without a sighting.
        int misses = 0;
        bool shown = true;
    };

    void see(Visit& visit, const Cat& sighting, double threshold, const Moment& now);
    void enter(Visit& visit);
    void expire(double time);

    std::vector<Visit> visits_;
    std::vector<Event> events_;
    std::optional<double> lastTime_;
    int nextId_ = 1;
};

/// Whether a sighting is good enough to keep a known cat that has not moved.
bool isFirm(const Cat& sighting, double threshold);

} // namespace fctf
