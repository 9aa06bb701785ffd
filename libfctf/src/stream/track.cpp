#include "track.h"

#include <cmath>

#include "geometry.h"

namespace fctf {
namespace {

// Time constants, in seconds.
constexpr double kHeadSmoothing = 0.1;
constexpr double kBellySmoothing = 0.2;
constexpr double kVelocitySmoothing = 0.2;
// An unseen cat is taken to keep its course for about this long.
constexpr double kMomentum = 1;

// In head radii. A surprise of this size is motion, not noise, and is followed at once.
constexpr double kHeadNoise = 0.2;
constexpr double kBellyNoise = 2;
// In degrees.
constexpr double kTiltNoise = 20;

// In head radii, and head radii a second.
constexpr double kLeastReach = 2;
constexpr double kCatSpeed = 10;

double gainFor(double elapsed, double timeConstant, double surprise = 0) {
    return std::min(1.0, elapsed / (elapsed + timeConstant) + surprise * surprise);
}

Point towards(const Point& from, const Point& to, double share) {
    return {std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share)};
}

Point between(const Point& from, const Point& to, double unit = 1) {
    return {(to.x - from.x) / unit, (to.y - from.y) / unit};
}

Point moved(const Point& point, const Point& by, double times) {
    return {point.x + by.x * times, point.y + by.y * times};
}

} // namespace

Track::Track(const Cat& sighting, int id, const Moment& now)
    : pose_(sighting), lastCentre_(sighting.head.centre), firstSeen_(now.time), lastSeen_(now.time),
      bestScore_(sighting.score), bestPts_(now.pts) {
    pose_.id = id;
}

Cat Track::predicted(double time) const {
    const double elapsed = std::min(time - lastSeen_, kMomentum);
    Cat cat = pose_;
    cat.head.centre = moved(pose_.head.centre, velocity_, elapsed);
    cat.belly = moved(pose_.belly, velocity_, elapsed);
    return cat;
}

double Track::reach(double time) const {
    return (kLeastReach + kCatSpeed * (time - lastSeen_)) * pose_.head.radius;
}

void Track::update(const Cat& sighting, const Moment& now) {
    const double elapsed = now.time - lastSeen_;
    const Cat expected = predicted(now.time);
    const double radius = expected.head.radius;
    const double moveSurprise = distance(expected.head.centre, sighting.head.centre) / (kHeadNoise * radius);
    const double sizeSurprise = (sighting.head.radius - radius) / (kHeadNoise * radius);
    pose_.head = {towards(expected.head.centre, sighting.head.centre, gainFor(elapsed, kHeadSmoothing, moveSurprise)),
                  std::lerp(radius, sighting.head.radius, gainFor(elapsed, kHeadSmoothing, sizeSurprise))};

    // The belly is smoothed relative to the head, so that it does not trail a walking cat.
    const Point bodyBefore = between(expected.head.centre, expected.belly, radius);
    const Point body = between(sighting.head.centre, sighting.belly, sighting.head.radius);
    const double bellyGain = gainFor(elapsed, kBellySmoothing, distance(bodyBefore, body) / kBellyNoise);
    pose_.belly = moved(pose_.head.centre, towards(bodyBefore, body, bellyGain), pose_.head.radius);
    pose_.score = sighting.score;
    if (pose_.tilt && sighting.tilt) {
        const double turn = wrappedDegrees(*sighting.tilt - *pose_.tilt);
        pose_.tilt = wrappedDegrees(*pose_.tilt + turn * gainFor(elapsed, kHeadSmoothing, turn / kTiltNoise));
    } else {
        pose_.tilt = sighting.tilt;
    }

    if (elapsed > 0) {
        // A young track has no course to keep, so it takes the mean of its motion so far.
        const double memory = std::min(kVelocitySmoothing, lastSeen_ - firstSeen_);
        velocity_ = towards(velocity_, between(lastCentre_, sighting.head.centre, elapsed), gainFor(elapsed, memory));
    }
    lastCentre_ = sighting.head.centre;
    lastSeen_ = now.time;
    if (sighting.score > bestScore_) {
        bestScore_ = sighting.score;
        bestPts_ = now.pts;
    }
}

void Track::remap(const PointMap& map) {
    const Point origin = map({});
    pose_.head = {map(pose_.head.centre),
                  pose_.head.radius * std::sqrt(distance(origin, map({1, 0})) * distance(origin, map({0, 1})))};
    pose_.belly = map(pose_.belly);
    if (pose_.tilt) {
        pose_.tilt = tiltOf(between(origin, map(crownward(*pose_.tilt))));
    }
    lastCentre_ = map(lastCentre_);
    velocity_ = between(origin, map(velocity_));
}

} // namespace fctf
