#include "tracker.h"

#include <algorithm>
#include <limits>

#include "geometry.h"
#include "suppression.h"

namespace fctf {
namespace {

// A cat enters on one sure sighting, or after this many seconds of good ones. Seconds at a score nearer the
// threshold count for less, down to the least weight.
constexpr double kSureScore = 0.95;
constexpr double kEvidenceToEnter = 0.3;
constexpr double kGoodScore = 0.9;
constexpr double kLeastWeight = 0.2;
// Seconds without one count against it, so that what only now and then passes for a cat never enters.
constexpr double kMissWeight = 0.5;

// Seconds without a sighting until a cat is no longer drawn, until a newcomer is dropped, and until a visit ends.
constexpr double kShownUnseen = 0.35;
constexpr double kNewcomerPatience = 0.5;
constexpr double kPatience = 3;
// A cat that was at rest, and far from a way out, is more likely hidden than gone.
constexpr double kHiddenPatience = 10;

// In seconds: how long a cat must be still to be at rest, and how long it may seem to move as something covers it.
constexpr double kTimeToRest = 0.5;
constexpr double kTimeToBeCovered = 0.5;

// Sightings under the threshold may be of the furniture, so they prolong a visit by at most so many seconds:
// many if they are firm and where the cat was last clearly seen, as when it dozes off, and otherwise few.
constexpr double kFirmShare = 0.25;
constexpr double kFirmPatience = 600;
constexpr double kFaintPatience = 10;

// However far apart the frames are, one miss proves nothing.
constexpr int kLeastMisses = 2;

// Seconds for which a cat is followed by faint sightings that show no face.
constexpr double kFaintlyFollowed = 0.7;

// Seconds between the closer looks for a cat that is long unseen.
constexpr double kRareLooks = 0.5;

// A cat that was lost is not the one that looks less like it than this; and is the one, anywhere, that looks more so
// than the next.
constexpr double kUnlike = 0.1;
constexpr double kAlike = 0.4;
// More than any that goes by place.
constexpr double kCostByLooks = 1e6;

// Timestamps are rounded, and three tenths of a second must count as such.
constexpr double kRounding = 1e-3;

struct Pairing {
    double cost;
    std::size_t visit;
    std::size_t sighting;
};

// A cat that fills the frame touches its edges, but is not on its way out.
bool isAtTheEdge(const Cat& cat, const Box& frame) {
    const Box inner = grown(frame, -sizeOf(frame) / 50);
    const Box middle{frame.right / 4, frame.bottom / 4, frame.right * 3 / 4, frame.bottom * 3 / 4};
    return intersectionOf(cat.body, inner) != cat.body && !contains(middle, cat.belly);
}

// Without a face or a good score, only its place and size tell a cat from what stood behind it.
bool fills(const Cat& sighting, const Cat& expected) {
    constexpr double kLeastOverlap = 0.35;
    return sighting.headSeen || sighting.score >= kGoodScore ||
           overlapOf(sighting.body, expected.body) >= kLeastOverlap;
}

// A rump and a tail can pass for a second cat behind the first. A new one must stand apart, or show its own face.
bool mayBePartOf(const Cat& sighting, const Cat& known) {
    constexpr double kMostShared = 0.15;
    return !(sighting.headSeen && known.headSeen) &&
           areaOf(intersectionOf(sighting.body, known.body)) >
               kMostShared * std::min(areaOf(sighting.body), areaOf(known.body));
}

} // namespace

bool isFirm(const Cat& sighting, double threshold) {
    return sighting.score >= kFirmShare * threshold;
}

std::vector<Cat> Tracker::update(std::span<const Cat> sightings, const Moment& now, const LookCloser& lookCloser,
                                 const LooksOf& looksOf) {
    const Moment last = last_.value_or(now);
    const double stall = now.stalled - last.stalled;
    for (Visit& visit : visits_) {
        ++visit.misses;
        if (stall > 0 && last.time - visit.track.lastSeen() + stall > patienceWith(visit)) {
            giveUpFollowing(visit);
        }
    }
    // The user's own limit makes no exception for a cat that is still there after a stall.
    if (settings_.leaveAfter > 0) {
        endWhere([](const Visit& visit) { return visit.awaited.has_value(); });
    }
    const std::vector<Cat> strangers = match(sightings, now, looksOf);
    for (Visit& visit : visits_) {
        if (visit.misses > 0 && visit.entered) {
            // The stranger may be this cat, after a cut that changed little else.
            if (!strangers.empty()) {
                visit.leastScore = std::max(visit.leastScore, kFirmShare * settings_.threshold);
            }
            lookFor(visit, now, lookCloser, looksOf);
        }
    }
    expire(now.time);
    for (const Cat& stranger : strangers) {
        start(stranger, now);
    }
    for (Visit& visit : visits_) {
        if (visit.entered && visit.misses == 0 && visit.clear.time == now.time) {
            recognise(visit, looksOf);
        }
    }
    last_ = now;
    return shown(now.time);
}

void Tracker::recognise(Visit& visit, const LooksOf& looksOf) {
    const Looks looks = visit.identity.wantsLooks() ? looksOf(visit.clear.cat) : Looks();
    if (looks.empty()) {
        return;
    }
    visit.identity.add(looks);
    visit.name = settings_.namer != nullptr ? settings_.namer->nameOf(visit.identity.mean()) : "";
    // Its Enter, if that is of this frame.
    for (Event& event : events_) {
        event.name = event.id == visit.id ? visit.name : event.name;
    }
}

std::vector<Cat> Tracker::match(std::span<const Cat> sightings, const Moment& now, const LooksOf& looksOf) {
    std::vector<Pairing> pairings;
    for (std::size_t i = 0; i < visits_.size(); ++i) {
        const Visit& visit = visits_[i];
        for (std::size_t sighting = 0; sighting < sightings.size(); ++sighting) {
            const std::optional<double> cost = visit.track.costOf(sightings[sighting], now.time);
            if (cost && (!visit.awaited || (inOnePlace(*visit.awaited, sightings[sighting]) &&
                                            fills(sightings[sighting], *visit.awaited)))) {
                // A cat that has entered keeps its id even if a newcomer has appeared nearer to the sighting.
                pairings.push_back({*cost + (visit.entered ? 0 : 1), i, sighting});
            } else if (visit.wasLost() && sightings[sighting].score >= settings_.threshold) {
                pairings.push_back({kCostByLooks, i, sighting});
            }
        }
    }
    std::ranges::stable_sort(pairings, {}, &Pairing::cost);
    std::vector<bool> taken(sightings.size());
    std::vector<Looks> looks(sightings.size());
    for (const auto& [cost, i, sighting] : pairings) {
        Visit& visit = visits_[i];
        if (taken[sighting] || visit.misses == 0) {
            continue;
        }
        const bool byLooks = cost == kCostByLooks;
        if (visit.wasLost()) {
            Looks& own = looks[sighting];
            own = own.empty() ? looksOf(sightings[sighting]) : own;
            if (own.empty() ? byLooks : visit.identity.likenessTo(own) < (byLooks ? kAlike : kUnlike)) {
                continue;
            }
        }
        if (byLooks) {
            visit.track.forgetMotion();
        }
        taken[sighting] = true;
        see(visit, sightings[sighting], now);
    }
    std::vector<Cat> strangers;
    for (std::size_t i = 0; i < sightings.size(); ++i) {
        const auto mayOwnIt = [&](const Visit& visit) {
            return visit.misses == 0 && mayBePartOf(sightings[i], visit.track.predicted(now.time));
        };
        if (!taken[i] && sightings[i].score >= settings_.threshold && std::ranges::none_of(visits_, mayOwnIt)) {
            strangers.push_back(sightings[i]);
        }
    }
    return strangers;
}

void Tracker::lookFor(Visit& visit, const Moment& now, const LookCloser& lookCloser, const LooksOf& looksOf) {
    if (now.time - visit.track.lastSeen() > kPatience) {
        if (now.time - visit.lastLook < kRareLooks) {
            return;
        }
        visit.lastLook = now.time;
        visit.leastScore = std::max(visit.leastScore, kFirmShare * settings_.threshold);
    }
    // A long limit keeps the visit open, but does not let the furniture stand in for the cat any longer.
    if (settings_.leaveAfter > 0 && now.time - visit.lastFirm > kFaintPatience) {
        visit.leastScore = settings_.threshold;
    }
    const Cat expected = visit.awaited.value_or(visit.track.predicted(now.time));
    // A prediction that follows faint sightings drifts onto the furniture.
    const bool recent = now.time - visit.clear.time <= kFaintlyFollowed;
    const auto accepts = [&](const Cat& sighting) {
        if (sighting.score < visit.leastScore || !fills(sighting, expected) ||
            !(recent || fills(sighting, visit.clear.cat))) {
            return false;
        }
        const Looks looks = visit.wasLost() ? looksOf(sighting) : Looks();
        return looks.empty() || visit.identity.likenessTo(looks) >= kUnlike;
    };
    if (const std::optional<Cat> sighting = lookCloser(expected, accepts)) {
        see(visit, *sighting, now);
    }
}

void Tracker::start(const Cat& sighting, const Moment& now) {
    Visit& visit = visits_.emplace_back(Visit{.id = nextId_,
                                              .track = {sighting, now.time},
                                              .firstSeen = now.time,
                                              .clear = {sighting, now.time},
                                              .arrival = {sighting, now.time},
                                              .lastFirm = now.time,
                                              .bestScore = sighting.score,
                                              .bestPts = now.pts,
                                              .seenInEveryFrame = !last_});
    nextId_ = nextId_ % std::numeric_limits<int>::max() + 1;
    if (sighting.score >= kSureScore) {
        enter(visit);
    }
}

void Tracker::see(Visit& visit, const Cat& sighting, const Moment& now) {
    const double threshold = settings_.threshold;
    visit.track.update(sighting, now.time);
    visit.misses = 0;
    visit.shown = true;
    visit.leastScore = 0;
    visit.awaited.reset();
    if (sighting.score > visit.bestScore) {
        visit.bestScore = sighting.score;
        visit.bestPts = now.pts;
    }
    if (sighting.score >= threshold) {
        visit.clear = {sighting, now.time};
    }
    if (isFirm(sighting, threshold) && inOnePlace(sighting, visit.clear.cat)) {
        visit.lastFirm = now.time;
        if (!isStill(sighting, visit.arrival.cat)) {
            visit.arrival = {sighting, now.time};
        } else if (now.time - visit.arrival.time >= kTimeToRest - kRounding) {
            visit.rest = {sighting, now.time};
        }
    }
    if (!visit.entered && sighting.score >= threshold) {
        const double sureness = threshold < kGoodScore ? (sighting.score - threshold) / (kGoodScore - threshold) : 1;
        visit.evidence += std::clamp(sureness, kLeastWeight, 1.0) * (now.time - last_.value_or(now).time);
        if (sighting.score >= kSureScore || visit.evidence >= kEvidenceToEnter - kRounding) {
            enter(visit);
        }
    }
}

void Tracker::enter(Visit& visit) {
    visit.entered = true;
    events_.push_back({Event::Type::Enter, visit.id});
}

void Tracker::endWhere(const std::function<bool(const Visit&)>& ends) {
    for (const Visit& visit : visits_) {
        if (visit.entered && ends(visit)) {
            events_.push_back(
                {Event::Type::Leave, visit.id, visit.track.lastSeen() - visit.firstSeen, visit.bestPts, visit.name});
        }
    }
    std::erase_if(visits_, ends);
}

double Tracker::patienceWith(const Visit& visit) const {
    if (!visit.entered) {
        return kNewcomerPatience;
    }
    return settings_.leaveAfter > 0 ? settings_.leaveAfter : kPatience;
}

std::optional<Cat> Tracker::hidingPlaceOf(const Visit& visit) const {
    if (visit.entered && visit.rest && visit.lastFirm - visit.rest->time <= kTimeToBeCovered + kRounding &&
        !isAtTheEdge(visit.rest->cat, settings_.frame)) {
        return visit.rest->cat;
    }
    return std::nullopt;
}

bool Tracker::mayComeOut(const Visit& visit) const {
    return visit.identity.isKnown() && !isAtTheEdge(visit.clear.cat, settings_.frame);
}

void Tracker::giveUpFollowing(Visit& visit) const {
    visit.track.forgetMotion();
    visit.awaited = hidingPlaceOf(visit).value_or(visit.track.predicted(visit.track.lastSeen()));
}

bool Tracker::isOver(const Visit& visit, double time) const {
    if (visit.entered && settings_.leaveAfter > 0) {
        return time - visit.lastFirm > settings_.leaveAfter ||
               time - visit.clear.time > std::max(kFirmPatience, settings_.leaveAfter);
    }
    if (visit.misses == 0) {
        return time - visit.lastFirm > kFaintPatience || time - visit.clear.time > kFirmPatience;
    }
    return visit.awaited &&
           (!(hidingPlaceOf(visit) || mayComeOut(visit)) || time - visit.track.lastSeen() > kHiddenPatience);
}

void Tracker::expire(double time) {
    for (Visit& visit : visits_) {
        const double unseen = time - visit.track.lastSeen();
        if (visit.misses > 0) {
            visit.seenInEveryFrame = false;
            visit.evidence = std::max(visit.evidence - kMissWeight * (time - last_.value_or(Moment{time}).time), 0.0);
            visit.shown = visit.shown && visit.entered && unseen <= kShownUnseen && visit.leastScore == 0;
        }
        if (visit.misses >= kLeastMisses && unseen > patienceWith(visit)) {
            giveUpFollowing(visit);
        }
    }
    endWhere([&](const Visit& visit) { return isOver(visit, time); });
}

std::vector<Cat> Tracker::shown(double time) const {
    std::vector<Cat> cats;
    std::vector<Cat> ranked;
    for (const Visit& visit : visits_) {
        Cat cat = visit.track.predicted(time);
        cat.id = visit.id;
        cat.entered = visit.entered;
        cat.name = visit.name;
        cat.body = intersectionOf(cat.body, settings_.frame);
        if (visit.shown && areaOf(cat.body) > 0) {
            cat.belly = {std::clamp(cat.belly.x, cat.body.left, cat.body.right),
                         std::clamp(cat.belly.y, cat.body.top, cat.body.bottom)};
            cats.push_back(cat);
            ranked.emplace_back(cat).score = visit.misses == 0 ? cat.score : 0;
        }
    }
    // Where two ids have come to lie on one cat, it goes to the one that was seen there.
    ranked = suppress(std::move(ranked));
    std::erase_if(cats, [&](const Cat& cat) { return std::ranges::count(ranked, cat.id, &Cat::id) == 0; });
    return cats;
}

bool Tracker::followsAll() const {
    return !visits_.empty() && std::ranges::all_of(visits_, [](const Visit& visit) {
        return visit.entered && visit.shown && visit.misses == 0;
    });
}

bool Tracker::canPredict(double time) const {
    return followsAll() &&
           std::ranges::all_of(visits_, [&](const Visit& visit) { return visit.track.isPredictable(time); });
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

void Tracker::cut() {
    for (Visit& visit : visits_) {
        visit.track.forgetMotion();
        visit.leastScore = settings_.threshold;
        visit.shown = false;
    }
}

void Tracker::remap(const PointMap& map) {
    for (Visit& visit : visits_) {
        visit.track.remap(map);
        visit.clear.cat = mapped(visit.clear.cat, map);
        visit.arrival.cat = mapped(visit.arrival.cat, map);
        if (visit.rest) {
            visit.rest->cat = mapped(visit.rest->cat, map);
        }
        if (visit.awaited) {
            visit.awaited = mapped(*visit.awaited, map);
        }
        visit.shown = false;
    }
}

void Tracker::forgetLooks() {
    for (Visit& visit : visits_) {
        visit.identity = {};
    }
}

void Tracker::endAll() {
    for (Visit& visit : visits_) {
        // A still picture has no more evidence to give.
        if (!visit.entered && visit.seenInEveryFrame) {
            enter(visit);
        }
    }
    endWhere([](const Visit&) { return true; });
    last_.reset();
}

} // namespace fctf
