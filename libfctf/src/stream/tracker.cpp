#include "tracker.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "geometry.h"

namespace fctf {
namespace {

// A cat enters on one sure sighting, or after this many seconds of good ones. Seconds at a score nearer the
// threshold count for less, down to the least weight.
constexpr double kSureScore = 0.95;
constexpr double kEvidenceToEnter = 0.3;
constexpr double kGoodScore = 0.9;
constexpr double kLeastWeight = 0.2;

// Seconds without a sighting until a cat is no longer drawn, until a newcomer is dropped, and until a visit ends.
constexpr double kShownUnseen = 0.35;
constexpr double kNewcomerPatience = 0.5;
constexpr double kPatience = 3;

// Sightings under the threshold may be of the furniture, so they prolong a visit by at most so many seconds:
// many if they are firm and where the cat was last clearly seen, as when it dozes off, and otherwise few.
constexpr double kFirmShare = 0.25;
constexpr double kFirmPatience = 600;
constexpr double kFaintPatience = 10;

// However far apart the frames are, one miss proves nothing.
constexpr int kLeastMisses = 2;

struct Pairing {
    double cost;
    std::size_t visit;
    std::size_t sighting;
};

std::optional<double> costOf(const Track& track, const Cat& sighting, double time) {
    const Circle expected = track.predicted(time).head;
    const double unseen = time - track.lastSeen();
    const double gap = distance(expected.centre, sighting.head.centre);
    const double ratio = radiusRatio(expected, sighting.head);
    if (gap > track.reach(time) || ratio > 1.6 + unseen) {
        return std::nullopt;
    }
    return gap / meanRadius(expected, sighting.head) + 2 * (ratio - 1) + std::min(unseen, 1.0) / 4;
}

} // namespace

bool isFirm(const Cat& sighting, double threshold) {
    return sighting.score >= kFirmShare * threshold;
}

std::vector<Cat> Tracker::update(std::span<const Cat> sightings, double threshold, const Moment& now,
                                 const LookCloser& lookCloser) {
    std::vector<Pairing> pairings;
    for (std::size_t visit = 0; visit < visits_.size(); ++visit) {
        ++visits_[visit].misses;
        for (std::size_t sighting = 0; sighting < sightings.size(); ++sighting) {
            if (const auto cost = costOf(visits_[visit].track, sightings[sighting], now.time)) {
                // A cat that has entered keeps its id even if a newcomer has appeared nearer to the sighting.
                pairings.push_back({*cost + (visits_[visit].entered ? 0 : 1), visit, sighting});
            }
        }
    }
    std::ranges::stable_sort(pairings, {}, &Pairing::cost);
    std::vector<bool> taken(sightings.size());
    for (const Pairing& pairing : pairings) {
        if (!taken[pairing.sighting] && visits_[pairing.visit].misses > 0) {
            taken[pairing.sighting] = true;
            see(visits_[pairing.visit], sightings[pairing.sighting], threshold, now);
        }
    }
    for (Visit& visit : visits_) {
        if (visit.misses > 0 && visit.entered) {
            if (const std::optional<Cat> sighting = lookCloser(visit.track.predicted(now.time))) {
                see(visit, *sighting, threshold, now);
            }
        }
    }
    expire(now.time);
    for (std::size_t i = 0; i < sightings.size(); ++i) {
        if (!taken[i] && sightings[i].score >= threshold) {
            Visit& visit = visits_.emplace_back(Visit{.track = {sightings[i], nextId_, now},
                                                      .lastClearHead = sightings[i].head,
                                                      .lastClear = now.time,
                                                      .lastFirm = now.time,
                                                      .seenInEveryFrame = !lastTime_});
            nextId_ = nextId_ % std::numeric_limits<int>::max() + 1;
            if (sightings[i].score >= kSureScore) {
                enter(visit);
            }
        }
    }
    lastTime_ = now.time;

    std::vector<Cat> cats;
    for (const Visit& visit : visits_) {
        if (visit.shown) {
            cats.push_back(visit.track.predicted(now.time));
        }
    }
    return cats;
}

void Tracker::see(Visit& visit, const Cat& sighting, double threshold, const Moment& now) {
    visit.track.update(sighting, now);
    visit.misses = 0;
    visit.shown = true;
    if (sighting.score >= threshold) {
        visit.lastClearHead = sighting.head;
        visit.lastClear = now.time;
    }
    if (isFirm(sighting, threshold) && Tolerance().heads(sighting.head, visit.lastClearHead)) {
        visit.lastFirm = now.time;
    }
    if (!visit.entered && sighting.score >= threshold) {
        const double sureness = threshold < kGoodScore ? (sighting.score - threshold) / (kGoodScore - threshold) : 1;
        visit.evidence += std::clamp(sureness, kLeastWeight, 1.0) * (now.time - lastTime_.value_or(now.time));
        // Timestamps are rounded, and three tenths of a second must count as such.
        if (sighting.score >= kSureScore || visit.evidence >= kEvidenceToEnter - 1e-3) {
            enter(visit);
        }
    }
}

void Tracker::enter(Visit& visit) {
    visit.entered = true;
    events_.push_back({Event::Type::Enter, visit.track.id()});
}

void Tracker::expire(double time) {
    std::vector<Visit> staying;
    for (Visit& visit : visits_) {
        const double unseen = time - visit.track.lastSeen();
        visit.seenInEveryFrame = visit.seenInEveryFrame && visit.misses == 0;
        visit.shown = visit.shown && (visit.misses == 0 || (visit.entered && unseen <= kShownUnseen));
        const bool lost = unseen > (visit.entered ? kPatience : kNewcomerPatience) && visit.misses >= kLeastMisses;
        const bool faded =
            visit.misses == 0 && (time - visit.lastFirm > kFaintPatience || time - visit.lastClear > kFirmPatience);
        if (!lost && !faded) {
            staying.push_back(visit);
        } else if (visit.entered) {
            events_.push_back(visit.track.leaving());
        }
    }
    visits_ = std::move(staying);
}

std::vector<Cat> Tracker::newcomers(double time) const {
    std::vector<Cat> cats;
    for (const Visit& visit : visits_) {
        if (!visit.entered) {
            cats.push_back(visit.track.predicted(time));
        }
    }
    return cats;
}

void Tracker::remap(const PointMap& map) {
    for (Visit& visit : visits_) {
        visit.track.remap(map);
        visit.lastClearHead = visit.track.predicted(visit.track.lastSeen()).head;
        visit.shown = false;
    }
}

void Tracker::endAll() {
    for (Visit& visit : visits_) {
        // A still picture has no more evidence to give.
        if (!visit.entered && visit.seenInEveryFrame) {
            enter(visit);
        }
        if (visit.entered) {
            events_.push_back(visit.track.leaving());
        }
    }
    visits_.clear();
    lastTime_.reset();
}

} // namespace fctf
