#include "track.h"

#include <cmath>
#include <numeric>

#include "geometry.h"

namespace fctf {
namespace {

// Time constants, in seconds.
constexpr double kHeadSmoothing = 0.1;
constexpr double kBodySmoothing = 0.15;
constexpr double kBellySmoothing = 0.2;
constexpr double kGuessSmoothing = 0.4;
constexpr double kVelocitySmoothing = 0.2;
// An unseen cat is taken to keep its course for about this long.
constexpr double kMomentum = 1;
// A cat that goes under this many body sizes a second is looked at only after so many seconds.
constexpr double kSlow = 1.5;
constexpr double kLongestPrediction = 0.055;

// A surprise of this size is motion, not noise, and is followed at once. In head radii, body sizes and degrees.
constexpr double kHeadNoise = 0.2;
constexpr double kBodyNoise = 0.3;
constexpr double kTiltNoise = 20;

// In body sizes, and body sizes a second.
constexpr double kLeastReach = 0.6;
constexpr double kCatSpeed = 3;
// A body's size changes at once when the cat stretches, or a part of it is hidden.
constexpr double kSuddenGrowth = 2.2;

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

Point topLeftOf(const Box& box) {
    return {box.left, box.top};
}

Point bottomRightOf(const Box& box) {
    return {box.right, box.bottom};
}

/// The point that is in `to` where this one is in `from`.
Point carried(const Point& point, const Box& from, const Box& to) {
    if (areaOf(from) == 0) {
        return centreOf(to);
    }
    return {std::lerp(to.left, to.right, (point.x - from.left) / (from.right - from.left)),
            std::lerp(to.top, to.bottom, (point.y - from.top) / (from.bottom - from.top))};
}

double sizeRatio(const Cat& a, const Cat& b) {
    return std::max(sizeOf(a.body), sizeOf(b.body)) / std::min(sizeOf(a.body), sizeOf(b.body));
}

/// In sizes of the larger body.
double gapBetween(const Cat& a, const Cat& b) {
    return distance(centreOf(a.body), centreOf(b.body)) / std::max(sizeOf(a.body), sizeOf(b.body));
}

// A seen head is placed more surely than a body, above all than one that is estimated from it.
bool seenHeadsAgree(const Cat& a, const Cat& b, const Tolerance& tolerance = {}) {
    return a.headSeen && b.headSeen && tolerance.heads(a.head, b.head);
}

Cat smoothed(const Cat& expected, const Cat& sighting, double elapsed) {
    Cat pose = sighting;
    const Box& from = expected.body;
    const Box& to = sighting.body;
    const double surprise =
        std::max(distance(topLeftOf(from), topLeftOf(to)), distance(bottomRightOf(from), bottomRightOf(to))) /
        (kBodyNoise * sizeOf(from));
    const double bodyGain = gainFor(elapsed, kBodySmoothing, surprise);
    pose.body = boxOf(towards(topLeftOf(from), topLeftOf(to), bodyGain),
                      towards(bottomRightOf(from), bottomRightOf(to), bodyGain));

    // What is smoothed within the body does not trail a walking cat.
    const auto withinBody = [&](const Point& before, const Point& now, double gain) {
        return towards(carried(before, from, pose.body), carried(now, to, pose.body), gain);
    };
    pose.belly = withinBody(expected.belly, sighting.belly, gainFor(elapsed, kBellySmoothing));
    const Circle& head = expected.head;
    if (!sighting.headSeen) {
        const double gain = gainFor(elapsed, kGuessSmoothing);
        pose.head = {withinBody(head.centre, sighting.head.centre, gain),
                     std::lerp(head.radius, sighting.head.radius, gain)};
    } else if (expected.headSeen) {
        const auto gain = [&](double change) {
            return gainFor(elapsed, kHeadSmoothing, change / (kHeadNoise * head.radius));
        };
        pose.head = {towards(head.centre, sighting.head.centre, gain(distance(head.centre, sighting.head.centre))),
                     std::lerp(head.radius, sighting.head.radius, gain(sighting.head.radius - head.radius))};
        if (expected.tilt && sighting.tilt) {
            const double turn = wrappedDegrees(*sighting.tilt - *expected.tilt);
            pose.tilt = wrappedDegrees(*expected.tilt + turn * gainFor(elapsed, kHeadSmoothing, turn / kTiltNoise));
        }
    }
    return pose;
}

} // namespace

Cat mapped(Cat cat, const PointMap& map) {
    const Point origin = map({});
    cat.head = {map(cat.head.centre),
                cat.head.radius * std::sqrt(distance(origin, map({1, 0})) * distance(origin, map({0, 1})))};
    cat.belly = map(cat.belly);
    cat.body = boxOf(map(topLeftOf(cat.body)), map(bottomRightOf(cat.body)));
    if (cat.tilt) {
        cat.tilt = tiltOf(between(origin, map(crownward(*cat.tilt))));
    }
    return cat;
}

bool inOnePlace(const Cat& a, const Cat& b) {
    const double smaller = std::min(areaOf(a.body), areaOf(b.body));
    return seenHeadsAgree(a, b) ||
           (areaOf(intersectionOf(a.body, b.body)) >= 0.6 * smaller && sizeRatio(a, b) <= kSuddenGrowth);
}

bool isStill(const Cat& a, const Cat& b) {
    return seenHeadsAgree(a, b, {.head = 0.5}) || gapBetween(a, b) <= 0.15;
}

Cat Track::predicted(double time) const {
    const double elapsed = std::min(time - lastSeen_, kMomentum);
    // A head turns on a still body, and a body's box jitters around a still head. In a walk both move.
    const Point course = std::min(bodyVelocity_, headVelocity_,
                                  [](const Point& a, const Point& b) { return distance({}, a) < distance({}, b); });
    Cat cat = pose_;
    cat.body = boxOf(moved(topLeftOf(cat.body), course, elapsed), moved(bottomRightOf(cat.body), course, elapsed));
    cat.belly = moved(cat.belly, course, elapsed);
    cat.head.centre = moved(cat.head.centre, headVelocity_, elapsed);
    cat.tilt = cat.headSeen ? cat.tilt : std::nullopt;
    return cat;
}

bool Track::isPredictable(double time) const {
    const double speed = std::max(distance({}, bodyVelocity_), distance({}, headVelocity_));
    return age_ >= kVelocitySmoothing && time - lastSeen_ < kLongestPrediction && speed < kSlow * sizeOf(pose_.body);
}

std::optional<double> Track::costOf(const Cat& sighting, double time) const {
    const Cat expected = predicted(time);
    const double unseen = time - lastSeen_;
    const double gap = gapBetween(expected, sighting);
    const double ratio = sizeRatio(expected, sighting);
    if (!(gap <= kLeastReach + kCatSpeed * unseen && ratio <= kSuddenGrowth + 2 * unseen) &&
        !seenHeadsAgree(expected, sighting, {.head = 2})) {
        return std::nullopt;
    }
    double cost = 2 * gap + std::log(ratio) + 1 - overlapOf(expected.body, sighting.body);
    // Heads tell apart cats that lie together.
    if (expected.headSeen && sighting.headSeen) {
        const Circle& head = expected.head;
        cost = std::midpoint(cost, distance(head.centre, sighting.head.centre) / meanRadius(head, sighting.head) +
                                       2 * std::log(radiusRatio(head, sighting.head)));
    }
    return cost + std::min(unseen, 1.0) / 4;
}

void Track::update(const Cat& sighting, double time) {
    if (!age_) {
        *this = Track(sighting, time);
        return;
    }
    const double elapsed = time - lastSeen_;
    pose_ = smoothed(predicted(time), sighting, elapsed);
    if (elapsed > 0) {
        // A young track has no course to keep, so it takes the mean of its motion so far.
        const double gain = gainFor(elapsed, std::min(kVelocitySmoothing, *age_));
        bodyVelocity_ = towards(bodyVelocity_, between(centreOf(raw_.body), centreOf(sighting.body), elapsed), gain);
        headVelocity_ = raw_.headSeen && sighting.headSeen
                            ? towards(headVelocity_, between(raw_.head.centre, sighting.head.centre, elapsed), gain)
                            : bodyVelocity_;
        raw_ = sighting;
    }
    *age_ += elapsed;
    lastSeen_ = time;
}

void Track::forgetMotion() {
    bodyVelocity_ = headVelocity_ = {};
    age_.reset();
}

void Track::remap(const PointMap& map) {
    pose_ = mapped(pose_, map);
    raw_ = mapped(raw_, map);
    bodyVelocity_ = between(map({}), map(bodyVelocity_));
    headVelocity_ = between(map({}), map(headVelocity_));
}

} // namespace fctf
