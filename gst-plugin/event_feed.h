#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include <gst/gst.h>

#include <fctf/report.h>

// Enter and leave events go from fctfdetect to fctflog directly. Whatever travels down the pipeline can be dropped,
// repeated, held back or flushed, and nothing travels once it stops.
namespace fctf::gst {

/// The events of one run of a detector. Any thread may use it.
class EventFeed : public std::enable_shared_from_this<EventFeed> {
public:
    /// For every report; `duration` is its frame's, in seconds.
    void publish(const FrameReport& report, double duration);

    /// Gives itself to an EventReader's query. Returns false for any other query.
    bool answer(GstQuery* query);

private:
    friend class EventReader;

    /// The frames that have shown one cat.
    struct Sightings {
        double earliest = 0;
        double latest = 0;
        double bestScore = -1;
        std::optional<double> bestPts{};
        bool entered = false;
        std::string name{};
        /// When it last entered each zone.
        std::map<std::string, double> zones{};
    };

    /// Guards the rest; no other lock is taken under it.
    std::mutex mutex_;
    /// The latest reports with events, without their poses, under numbers that grow throughout the process.
    std::map<std::uint64_t, FrameReport> reports_;
    /// By id.
    std::map<int, Sightings> cats_;
    /// An empty report for the moment after the last frame, and that moment even if frames have no timestamps.
    FrameReport end_;
    double endTime_ = 0;
};

/// Makes the lines of a log in which each event from now on appears once, and each enter has its leave.
class EventReader {
public:
    explicit EventReader(GstPad* sink);

    /// Takes up the feed of the nearest detector on each path to the pad.
    void findDetectors();

    /// For a frame that has arrived, with or without a report: the events of earlier frames that did not arrive,
    /// and then its own line.
    std::vector<FrameReport> linesFor(std::optional<FrameReport> arrived, double duration);

    /// The remaining events, and a leave for each visit and each stay in a zone that is still open.
    std::vector<FrameReport> close();

private:
    struct Subscription {
        std::shared_ptr<EventFeed> feed;
        /// The number of the last report that has been read.
        std::uint64_t read = 0;
        /// The ids that have entered in this log and not left, each with the zone, or with none for its visit.
        std::set<std::pair<int, std::string>> open{};
    };

    void subscribe(const std::shared_ptr<EventFeed>& feed);
    /// The feed must be locked.
    void read(Subscription& subscription, std::uint64_t lastFrame, std::vector<FrameReport>& lines) const;
    [[nodiscard]] FrameReport resized(FrameReport report) const;

    GstPad* sink_;
    std::uint64_t start_;
    std::vector<Subscription> subscriptions_;
    /// Filled from the frames' metas while no detector can be reached, as behind an appsrc.
    std::shared_ptr<EventFeed> own_ = std::make_shared<EventFeed>();
    std::optional<FrameReport> last_;
};

} // namespace fctf::gst
