#pragma once

#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <fctf/report.h>

#include "identity.h"
#include "track.h"

namespace fctf {

/// When a frame was taken.
struct Moment {
    /// Seconds on a clock that never goes back.
    double time = 0;
    std::optional<double> pts{};
    /// How many of those seconds passed while frames were due and none came.
    double stalled = 0;
};

struct TrackerSettings {
    /// Only sightings that reach it start a visit.
    double threshold = 0.5;
    /// As in StreamOptions.
    double leaveAfter = 0;
    Box frame{};
    /// Null if the model knows no names.
    const Namer* namer = nullptr;
};

/// Turns each frame's sightings into cats with ids, and their visits into events.
class Tracker {
public:
    using Accepts = std::function<bool(const Cat& sighting)>;
    /// Searches around where a cat should be, for a sighting that is accepted. It may score under the threshold.
    using LookCloser = std::function<std::optional<Cat>(const Cat& expected, const Accepts& accepts)>;
    /// Empty if they cannot be had in this frame.
    using LooksOf = std::function<Looks(const Cat& sighting)>;

    void configure(const TrackerSettings& settings) { settings_ = settings; }

    /// Returns the cats to report, by id.
    std::vector<Cat> update(
        std::span<const Cat> sightings, const Moment& now, const LookCloser& lookCloser,
        const LooksOf& looksOf = [](const Cat&) { return Looks(); });

    /// Whether there are cats, and each has entered and was seen in the last frame.
    [[nodiscard]] bool followsAll() const;
    /// Whether, besides, each moves so slowly that its course says where it is at that time.
    [[nodiscard]] bool canPredict(double time) const;
    /// The cats to report, going by their courses.
    [[nodiscard]] std::vector<Cat> shown(double time) const;
    /// The cats that have been seen but have not entered yet.
    [[nodiscard]] std::vector<Cat> newcomers(double time) const;

    /// The next frame may be of another scene: no cat is reported again until it has been clearly seen.
    void cut();
    /// No cat is reported again until it has been seen in the new frames.
    void remap(const PointMap& map);

    /// For a new model, whose looks and names may be others.
    void forgetLooks();

    void endAll();

    /// The events since the last call.
    std::vector<Event> takeEvents() { return std::exchange(events_, {}); }

private:
    struct Sighting {
        Cat cat;
        double time = 0;
    };

    struct Visit {
        int id = 0;
        Track track;
        double firstSeen = 0;
        /// Its last sighting that reached the threshold.
        Sighting clear;
        /// Its first sighting where it is now, and its last where it had been still.
        Sighting arrival;
        std::optional<Sighting> rest{};
        /// When it last had a firm sighting in the place of the clear one.
        double lastFirm = 0;
        double bestScore = 0;
        std::optional<double> bestPts{};
        /// Towards entering, in seconds of good sightings.
        double evidence = 0;
        bool entered = false;
        bool seenInEveryFrame = false;
        /// Frames in a row without a sighting.
        int misses = 0;
        bool shown = true;
        /// What a closer look must score. It is over 0 while there is a reason to think that the cat has gone.
        double leastScore = 0;
        /// Set once it is overdue: then it can come back only here.
        std::optional<Cat> awaited{};
        double lastLook = 0;
        Identity identity{};
        std::string name{};

        /// Whether a sighting must look like it, as another cat has had the time to take its place.
        [[nodiscard]] bool wasLost() const { return identity.isKnown() && (!shown || awaited); }
    };

    /// Returns the sightings that are of no known cat and reach the threshold.
    std::vector<Cat> match(std::span<const Cat> sightings, const Moment& now, const LooksOf& looksOf);
    void recognise(Visit& visit, const LooksOf& looksOf);
    void lookFor(Visit& visit, const Moment& now, const LookCloser& lookCloser, const LooksOf& looksOf);
    void start(const Cat& sighting, const Moment& now);
    void see(Visit& visit, const Cat& sighting, const Moment& now);
    void enter(Visit& visit);
    void endWhere(const std::function<bool(const Visit&)>& ends);
    void giveUpFollowing(Visit& visit) const;
    void expire(double time);
    [[nodiscard]] bool isOver(const Visit& visit, double time) const;
    /// Where the cat rested until it vanished, unless that is at the frame's edge.
    [[nodiscard]] std::optional<Cat> hidingPlaceOf(const Visit& visit) const;
    /// Whether it may be behind something, and can be told by its looks when it comes out.
    [[nodiscard]] bool mayComeOut(const Visit& visit) const;
    [[nodiscard]] double patienceWith(const Visit& visit) const;

    TrackerSettings settings_;
    std::vector<Visit> visits_;
    std::vector<Event> events_;
    std::optional<Moment> last_;
    int nextId_ = 1;
};

/// Whether a sighting is good enough to keep a known cat that has not moved.
bool isFirm(const Cat& sighting, double threshold);

} // namespace fctf
