#pragma once

#include <functional>
#include <optional>

#include <fctf/report.h>

namespace fctf {

/// When a frame was taken.
struct Moment {
    /// Seconds on a clock that never goes back.
    double time = 0;
    std::optional<double> pts{};
};

/// Takes points to where they are in frames of a new size or orientation.
using PointMap = std::function<Point(const Point&)>;

/// One cat's smoothed pose and motion.
class Track {
public:
    Track(const Cat& sighting, int id, const Moment& now);

    void update(const Cat& sighting, const Moment& now);

    /// Where it should be, going by its motion.
    [[nodiscard]] Cat predicted(double time) const;
    /// How far from there it may be.
    [[nodiscard]] double reach(double time) const;

    void remap(const PointMap& map);

    [[nodiscard]] int id() const { return pose_.id; }
    [[nodiscard]] double lastSeen() const { return lastSeen_; }
    [[nodiscard]] Event leaving() const { return {Event::Type::Leave, id(), lastSeen_ - firstSeen_, bestPts_}; }

private:
    Cat pose_;
    /// Unsmoothed, so that smoothing does not feed back into the velocity.
    Point lastCentre_;
    Point velocity_;
    double firstSeen_;
    double lastSeen_;
    double bestScore_;
    std::optional<double> bestPts_;
};

} // namespace fctf
