#include "event_feed.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <utility>

#include "element.h"

namespace fctf::gst {
namespace {

constexpr const char* kQueryName = "fctf-event-feeds";
constexpr std::uint64_t kEveryFrame = std::numeric_limits<std::uint64_t>::max();

// A log falls this many reports behind only if it gets no frame for days.
constexpr std::size_t kReportsKept = 4096;

// Seconds after which a cat that has not entered, and so will not leave, is forgotten.
constexpr double kNewcomerMemory = 5;

using Feeds = std::vector<std::shared_ptr<EventFeed>>;

std::atomic<std::uint64_t> reportsPublished = 0;

bool isSameFrame(const FrameReport& a, const FrameReport& b) {
    return a.frame == b.frame && a.pts == b.pts && a.source == b.source;
}

} // namespace

void EventFeed::publish(const FrameReport& report, double duration) {
    const std::scoped_lock lock(mutex_);
    const double now = report.pts.value_or(endTime_);
    for (const Cat& cat : report.cats) {
        if (cat.id > 0) {
            Sightings& seen = cats_.try_emplace(cat.id, Sightings{now, now}).first->second;
            seen.earliest = std::min(seen.earliest, now);
            seen.latest = std::max(seen.latest, now);
            seen.name = cat.name;
            if (cat.score > seen.bestScore) {
                seen.bestScore = cat.score;
                seen.bestPts = report.pts;
            }
        }
    }
    for (const Event& event : report.events) {
        Sightings& seen = cats_.try_emplace(event.id, Sightings{now, now}).first->second;
        seen.entered = true;
        if (event.type == Event::Type::ZoneEnter) {
            seen.zones[event.zone] = now;
        } else if (event.type == Event::Type::Leave) {
            cats_.erase(event.id);
        }
    }
    std::erase_if(cats_, [&](const auto& cat) {
        return !cat.second.entered && std::abs(now - cat.second.latest) > kNewcomerMemory;
    });

    end_ = report;
    // The poses would miss any scaling on the way.
    end_.cats.clear();
    end_.zones.clear();
    end_.leftOut.clear();
    end_.fresh = false;
    if (!end_.events.empty()) {
        reports_.emplace(++reportsPublished, end_);
        if (reports_.size() > kReportsKept) {
            reports_.erase(reports_.begin());
        }
    }
    end_.events.clear();
    ++end_.frame;
    endTime_ = now + duration;
    end_.pts = report.pts ? std::optional(endTime_) : std::nullopt;
}

bool EventFeed::answer(GstQuery* query) {
    const GstStructure* fields = gst_query_get_structure(query);
    gpointer feeds = nullptr;
    if (fields == nullptr || gst_structure_has_name(fields, kQueryName) == FALSE ||
        gst_structure_get(fields, "feeds", G_TYPE_POINTER, &feeds, nullptr) == FALSE || feeds == nullptr) {
        return false;
    }
    static_cast<Feeds*>(feeds)->push_back(shared_from_this());
    return true;
}

EventReader::EventReader(GstPad* sink) : sink_(sink), start_(reportsPublished) {}

void EventReader::findDetectors() {
    Feeds feeds;
    const Owned<GstQuery> query(gst_query_new_custom(
        GST_QUERY_CUSTOM, gst_structure_new(kQueryName, "feeds", G_TYPE_POINTER, &feeds, nullptr)));
    gst_pad_peer_query(sink_, query.get());
    for (const std::shared_ptr<EventFeed>& feed : feeds) {
        subscribe(feed);
    }
}

void EventReader::subscribe(const std::shared_ptr<EventFeed>& feed) {
    if (std::ranges::count(subscriptions_, feed, &Subscription::feed) == 0) {
        subscriptions_.push_back({feed, start_});
    }
}

std::vector<FrameReport> EventReader::linesFor(std::optional<FrameReport> arrived, double duration) {
    findDetectors();
    if (arrived && std::ranges::all_of(subscriptions_, [&](const Subscription& from) { return from.feed == own_; })) {
        subscribe(own_);
        if (!last_ || !isSameFrame(*arrived, *last_)) {
            own_->publish(*arrived, duration);
        }
    }
    last_ = arrived ? arrived : last_;

    // Behind a mixer, a frame's number says nothing of the other detectors' frames.
    const std::uint64_t lastFrame = arrived && subscriptions_.size() == 1 ? arrived->frame : kEveryFrame;
    std::vector<FrameReport> lines;
    for (auto from = subscriptions_.begin(); from != subscriptions_.end();) {
        const bool stopped = from->feed.use_count() == 1;
        {
            const std::scoped_lock lock(from->feed->mutex_);
            read(*from, lastFrame, lines);
        }
        from = stopped && lastFrame == kEveryFrame ? subscriptions_.erase(from) : from + 1;
    }
    if (arrived) {
        arrived->events.clear();
        if (!lines.empty() && isSameFrame(lines.back(), *arrived)) {
            arrived->events = std::move(lines.back().events);
            lines.pop_back();
        }
        lines.push_back(std::move(*arrived));
    }
    return lines;
}

std::vector<FrameReport> EventReader::close() {
    std::vector<FrameReport> lines;
    for (Subscription& from : subscriptions_) {
        const std::scoped_lock lock(from.feed->mutex_);
        read(from, kEveryFrame, lines);
        FrameReport line = resized(from.feed->end_);
        for (const auto& [id, zone] : std::exchange(from.open, {})) {
            EventFeed::Sightings& seen = from.feed->cats_[id];
            if (zone.empty()) {
                line.events.push_back({Event::Type::Leave, id, seen.latest - seen.earliest, seen.bestPts, seen.name});
            } else {
                const double stay = std::max(seen.latest - seen.zones[zone], 0.0);
                line.events.push_back({Event::Type::ZoneLeave, id, stay, {}, seen.name, zone});
            }
        }
        std::stable_partition(line.events.begin(), line.events.end(),
                              [](const Event& event) { return !event.zone.empty(); });
        if (!line.events.empty()) {
            lines.push_back(std::move(line));
        }
    }
    return lines;
}

void EventReader::read(Subscription& subscription, std::uint64_t lastFrame, std::vector<FrameReport>& lines) const {
    const auto& reports = subscription.feed->reports_;
    for (auto next = reports.upper_bound(subscription.read); next != reports.end() && next->second.frame <= lastFrame;
         ++next) {
        subscription.read = next->first;
        FrameReport line = resized(next->second);
        line.events.clear();
        for (const Event& event : next->second.events) {
            const bool opens = event.type == Event::Type::Enter || event.type == Event::Type::ZoneEnter;
            if (opens ? subscription.open.emplace(event.id, event.zone).second
                      : subscription.open.erase({event.id, event.zone}) > 0) {
                line.events.push_back(event);
            }
        }
        if (!line.events.empty()) {
            lines.push_back(std::move(line));
        }
    }
}

FrameReport EventReader::resized(FrameReport report) const {
    if (last_) {
        report.width = last_->width;
        report.height = last_->height;
    }
    return report;
}

} // namespace fctf::gst
