#include "recorder.h"

#include <utility>

#include "pictures/jpeg.h"
#include "pixels.h"

namespace fctf::video {
namespace {

// In seconds: what a clip shows before and after a visit.
constexpr double kMargin = 3;
// A cat that has not entered has no Leave, and is gone when it has not been reported for so many seconds.
constexpr double kNewcomerPatience = 2;
// One that never enters holds no more than this many seconds in memory.
constexpr double kLongestToEnter = 10;
constexpr double kRetrySeconds = 10;
constexpr double kLongestStepBack = 3;

constexpr int kCells = 25;
constexpr int kJpegQuality = 88;

} // namespace

Recorder::Recorder(Folder& folder, const RecorderOptions& options, Complain complain)
    : folder_(folder), live_(options.live), step_(options.rate > 0 ? 1 / options.rate : 0),
      complain_(std::move(complain)), stream_(options.model, options.stream), pace_(step_),
      clips_(
          folder,
          [this](double time) {
              When when = when_;
              when.start = std::max(when.start + time - now_, 0.0);
              when.clock = when.clock ? std::optional(*when.clock + time - now_) : std::nullopt;
              return folder_.create("clips/" + stemAt(when), ".mp4",
                                    live_ ? Folder::Kind::Capped : Folder::Kind::Draft);
          },
          options.clipBytes) {}

std::string Recorder::stemAt(const When& when) const {
    const std::string source = fileNameFrom(live_ ? when.source : std::filesystem::path(when.source).stem().string());
    if (when.clock) {
        g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(static_cast<gint64>(*when.clock));
        return source + taken(g_date_time_format(time, "_%F_%H-%M-%S"));
    }
    const auto seconds = static_cast<long>(when.start);
    return source + cv::format("_%02ldh%02ldm%02lds", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

std::optional<FrameReport> Recorder::search(const Frame& frame, const When& when) {
    // The stream ends its visits at such a jump too.
    breaks_ = frame.time < now_ - kLongestStepBack;
    if (breaks_) {
        stream_.restart();
    }
    now_ = frame.time;
    when_ = when;
    orientation_ = frame.orientation;
    if (!pace_.isDue(frame.time) && !breaks_) {
        return std::nullopt;
    }
    FrameReport report = process(stream_, frame, step_);
    follow(frame, report);
    take(report.events);
    return report;
}

void Recorder::follow(const Frame& frame, const FrameReport& report) {
    std::optional<Frame> copy;
    for (const Cat& cat : report.cats) {
        const auto [place, isNew] = cats_.try_emplace(cat.id, Followed{{.when = when_, .id = cat.id}, now_, now_});
        Followed& followed = place->second;
        const Box box = uprightShareOf(boxAround(cat, report.headAspect), report);
        if (isNew || cat.score > followed.visit.score) {
            copy = copy ? copy : detached(frame);
            followed.best = *copy;
            followed.visit.score = cat.score;
            followed.visit.box = box;
        }
        const auto cellOf = [](double share) { return std::clamp(static_cast<int>(share * kCells), 0, kCells - 1); };
        followed.stood[{cellOf((box.left + box.right) / 2), cellOf(box.bottom)}] +=
            std::clamp(now_ - followed.last, frame.duration, std::max(1.0, frame.duration));
        followed.last = now_;
    }
    std::erase_if(cats_, [&](const auto& entry) {
        const bool enters = std::ranges::count(report.events, entry.first, &Event::id) > 0;
        return !entry.second.entered && !enters && std::abs(now_ - entry.second.last) > kNewcomerPatience + 2 * step_;
    });
}

void Recorder::take(const std::vector<Event>& events) {
    for (const Event& event : events) {
        // A cat that lies on another is not reported, but may enter.
        Followed& cat =
            cats_.try_emplace(event.id, Followed{{.when = when_, .id = event.id}, now_, now_}).first->second;
        cat.entered = true;
        if (event.type == Event::Type::ZoneLeave) {
            cat.visit.zones[event.zone] += event.duration;
        } else if (event.type == Event::Type::Leave) {
            cat.visit.name = event.name;
            cat.visit.duration = event.duration;
            left_.push_back(std::move(cats_.extract(event.id).mapped()));
        }
    }
}

FrameReport Recorder::finish() {
    FrameReport report = stream_.finish();
    take(report.events);
    cats_.clear();
    pace_ = Pace(step_);
    breaks_ = true;
    return report;
}

void Recorder::attempt(const std::function<void()>& work) {
    try {
        work();
    } catch (const Error& error) {
        retryAt_ = now_ + kRetrySeconds;
        complain_(error);
    }
}

std::vector<Visit> Recorder::record(Packets packets) {
    clips_.add(std::move(packets), orientation_);
    double earliest = now_;
    bool awaited = false;
    const auto want = [&](const Followed& cat) {
        if (now_ >= retryAt_) {
            clips_.want(cat.first - kMargin, cat.last + kMargin);
        }
    };
    std::ranges::for_each(left_, want);
    for (const auto& [id, cat] : cats_) {
        if (cat.entered && !breaks_) {
            want(cat);
            awaited = true;
        } else {
            earliest = std::clamp(cat.first, now_ - kLongestToEnter, earliest);
        }
    }
    attempt([&] { breaks_ ? clips_.close() : clips_.advance(now_, earliest - kMargin, awaited); });
    std::vector<Visit> visits;
    for (Followed& cat : std::exchange(left_, {})) {
        visits.push_back(complete(cat));
    }
    if (!awaited) {
        clips_.forgetFiles();
    }
    if (std::exchange(breaks_, false)) {
        clips_.clear();
        retryAt_ = -HUGE_VAL;
    }
    return visits;
}

Visit Recorder::complete(Followed& cat) {
    Visit visit = std::move(cat.visit);
    visit.view = view_;
    clips_.assign(visit, cat.first, cat.first + visit.duration);
    for (const auto& [cell, seconds] : cat.stood) {
        visit.places.push_back({(cell.first + 0.5) / kCells, (cell.second + 0.5) / kCells, seconds});
    }
    if (cat.best.buffer) {
        attempt([&] {
            visit.snapshot =
                folder_.save("snapshots/" + stemAt(visit.when), encodeJpeg(pictureOf(cat.best), kJpegQuality),
                             live_ ? Folder::Kind::Kept : Folder::Kind::Draft);
        });
    }
    return visit;
}

void Recorder::showView(const Frame& frame, const FrameReport& report, const std::string& key,
                        const std::string& title) {
    FrameReport zones = report;
    zones.cats.clear();
    attempt([&] { view_ = folder_.showView(key, title, jpegOf(frame, zones)); });
}

std::string Recorder::bestJpegOf(int id) const {
    const auto left = std::ranges::find(left_, id, [](const Followed& cat) { return cat.visit.id; });
    const Frame best = left != left_.end() ? left->best : cats_.contains(id) ? cats_.at(id).best : Frame();
    return best.buffer ? jpegOf(best, {}) : "";
}

std::string jpegOf(const Frame& frame, const FrameReport& drawn) {
    return encodeJpeg(fitted(pictureOf(frame, drawn), {1280, 1280}), kJpegQuality);
}

} // namespace fctf::video
