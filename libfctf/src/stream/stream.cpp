#include <fctf/stream.h>

#include <cmath>
#include <ctime>
#include <deque>
#include <iomanip>
#include <sstream>

#include <fctf/error.h>

#include "analyser.h"
#include "grey.h"
#include "options.h"
#include "parallel.h"
#include "zones.h"

namespace fctf {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

const StreamOptions& checked(const StreamOptions& options) {
    checkOptions(options.search);
    if (options.interval < 1) {
        throw Error("the interval must be at least 1");
    }
    if (!(options.leaveAfter >= 0)) {
        throw Error("the time after which a cat leaves must be 0, for the default, or more");
    }
    if (options.region &&
        !(options.region->left < options.region->right && options.region->top < options.region->bottom)) {
        throw Error("the region has no area");
    }
    const Mask* mask = options.mask.get();
    if (mask != nullptr && (mask->width < 1 || mask->height < 1 ||
                            std::ssize(mask->pixels) != std::ptrdiff_t{mask->width} * mask->height)) {
        throw Error("the mask's pixels do not match its size");
    }
    checkZones(options.zones);
    return options;
}

std::string utcNow() {
    const auto now = std::chrono::system_clock::now();
    const std::time_t seconds = std::chrono::system_clock::to_time_t(now);
    std::tm parts{};
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text << std::put_time(gmtime_r(&seconds, &parts), "%FT%T.") << std::setfill('0') << std::setw(3)
         << now.time_since_epoch() / 1ms % 1000 << 'Z';
    return text.str();
}

/// Stream time made into a clock that only goes forward, through reverse playback and through timestamps that are
/// missing, repeated or out of order.
class Clock {
public:
    /// Returns whether the frame starts anew, as after a seek or an outage. Slow cameras and reverse playback do not.
    bool tick(const VideoFrame& frame, double leaveAfter) {
        if (!(frame.duration > 0) || !std::isfinite(frame.duration + frame.pts.value_or(0))) {
            throw Error("a frame's pts must be finite, and its duration over 0");
        }
        const auto arrival = std::chrono::steady_clock::now();
        const double guess =
            frame.live && arrival_ && !frame.pts ? Seconds(arrival - *arrival_).count() : frame.duration;
        arrival_ = arrival;
        const double step = frame.pts && !recent_.empty() ? *frame.pts - recent_.back() - guessed_ : guess;
        const double longest = step > 0 ? std::max(kLongestGap, leaveAfter) : kLongestStepBack + guessed_;
        const bool jumps = std::abs(step) > std::max(longest, kFramesOfSlack * frame.duration);
        if (jumps) {
            forget();
        }
        const double slack = kFramesOfSlack * std::max(frame.duration, lastAdvance_);
        const double advance = frame.pts ? advanceTo(*frame.pts, guess, slack) : guessing(guess);
        // Until there have been two frames, nothing says how slow the camera is.
        now_ = {now_.time + advance, frame.pts, now_.stalled + (lastAdvance_ > 0 ? std::max(advance - slack, 0.0) : 0)};
        lastAdvance_ = advance > 0 && running_ ? advance : lastAdvance_;
        running_ = true;
        end_ = frame.pts ? std::optional(*frame.pts + frame.duration) : std::nullopt;
        return jumps;
    }

    /// The next frame has nothing to do with those so far.
    void forget() {
        recent_.clear();
        guessed_ = lastAdvance_ = 0;
        running_ = false;
    }

    [[nodiscard]] const Moment& now() const { return now_; }
    [[nodiscard]] std::optional<double> endOfLastFrame() const { return end_; }

private:
    static constexpr double kLongestGap = 60;
    static constexpr double kLongestStepBack = 3;
    static constexpr double kFramesOfSlack = 3;
    /// The most that H.264 and H.265 reorder.
    static constexpr std::size_t kFramesReordered = 16;

    double guessing(double advance) {
        guessed_ += advance;
        return advance;
    }

    // Time passes by as much as a timestamp lies beyond the recent ones, on either side.
    double advanceTo(double pts, double guess, double slack) {
        double advance = 0;
        if (recent_.empty()) {
            guessed_ = 0;
            advance = guess;
        } else if (std::ranges::find(recent_, pts) != recent_.end()) {
            advance = guessing(guess);
        } else if (const auto [first, last] = std::ranges::minmax(recent_); pts < first || pts > last) {
            const double beyond = pts > last ? pts - last : std::min(first - pts, slack);
            advance = std::max(beyond - std::exchange(guessed_, 0), 0.0);
        }
        recent_.push_back(pts);
        if (recent_.size() > kFramesReordered) {
            recent_.pop_front();
        }
        return advance;
    }

    Moment now_;
    std::deque<double> recent_;
    /// The time that has been counted since a timestamp last told any.
    double guessed_ = 0;
    double lastAdvance_ = 0;
    bool running_ = false;
    std::optional<std::chrono::steady_clock::time_point> arrival_;
    std::optional<double> end_;
};

} // namespace

/// Decides which frames are analysed, and on which thread; and carries poses over the others.
class Stream::State {
public:
    State(Model model, const StreamOptions& options) : options_(options), analyser_(std::move(model), options) {}

    void configure(Model model, const StreamOptions& options) {
        if (layout_ != Layout()) {
            regionIn(options, layout_);
        }
        if (options.region != options_.region || options.mask != options_.mask) {
            leftOut_.reset();
        }
        options_ = options;
        newModel_ = std::move(model);
        untilAnalysis_ = 0;
    }

    FrameReport process(const VideoFrame& frame) {
        const Layout layout(frame);
        regionIn(options_, layout);
        if (clock_.tick(frame, options_.leaveAfter)) {
            endVisits();
        }
        live_ = frame.live;
        if (layout != layout_) {
            layout_ = layout;
            leftOut_.reset();
            forgetPoses();
        }
        if (!leftOut_) {
            leftOut_ = SearchArea(options_, layout_).leftOut();
        }
        if (!frame.live || !pending_.valid() || pending_.wait_for(0s) == std::future_status::ready) {
            catchUp();
        }
        untilAnalysis_ = std::max(untilAnalysis_ - 1, 0);
        const bool fresh = untilAnalysis_ == 0 && !pending_.valid() && analyse(frame, clock_.now());
        FrameReport report = reportAt(frame.pts);
        report.fresh = fresh;
        report.zones = zonesIn(options_.zones, layout_);
        report.leftOut = *leftOut_;
        ++frames_;
        return report;
    }

    void restart() {
        clock_.forget();
        endVisits();
    }

    FrameReport finish() {
        restart();
        catchUp();
        return reportAt(clock_.endOfLastFrame());
    }

private:
    void endVisits() {
        visitsEnd_ = true;
        forgetPoses();
    }

    // Waits for the worker, and does what had to wait for it.
    void catchUp() {
        if (pending_.valid()) {
            accept(pending_.get());
        }
        if (std::exchange(visitsEnd_, false)) {
            std::ranges::copy(stays_.withEndsOfStays(analyser_.endVisits()), std::back_inserter(events_));
        }
    }

    // Returns whether this very frame has been searched.
    bool analyse(const VideoFrame& frame, const Moment& now) {
        if (newModel_) {
            analyser_.configure(*newModel_, options_);
            newModel_.reset();
        }
        untilAnalysis_ = options_.interval;
        analysedAt_ = now.time;
        if (!frame.live) {
            return accept(analyser_.analyse(frame, now));
        }
        // Waiting for half a frame at most leaves the source time to catch up.
        const auto deadline =
            std::chrono::steady_clock::now() + std::min<Seconds>(kLiveWait, Seconds(frame.duration / 2));
        VideoFrame copy = frame;
        copy.image = imageOf(alone_.execute([&] { return copyAsGrey(frame.image, liveGrey_); }));
        copy.image.limitedRange = frame.image.limitedRange;
        pending_ = worker_.start([this, copy, now] { return analyser_.analyse(copy, now); });
        return pending_.wait_until(deadline) == std::future_status::ready && accept(pending_.get());
    }

    bool accept(Findings findings) {
        stays_.update(options_.zones, findings.layout, analysedAt_, findings.cats, findings.events);
        std::ranges::copy(findings.events, std::back_inserter(events_));
        if (findings.layout == layout_ && !visitsEnd_) {
            cats_ = std::move(findings.cats);
        }
        return findings.searched;
    }

    void forgetPoses() {
        cats_.clear();
        untilAnalysis_ = 0;
    }

    FrameReport reportAt(std::optional<double> pts) {
        return {.frame = frames_,
                .pts = pts,
                .fresh = false,
                .width = layout_.storedWidth(),
                .height = layout_.storedHeight(),
                .headAspect = layout_.headAspect(),
                .orientation = layout_.orientation(),
                .cats = cats_,
                .events = std::exchange(events_, {}),
                .source = options_.source,
                .time = live_ ? utcNow() : ""};
    }

    StreamOptions options_;
    /// Set until the analyser is free to take the new settings.
    std::optional<Model> newModel_;
    /// Likewise, until it is free to end the visits.
    bool visitsEnd_ = false;
    Clock clock_;
    Layout layout_;
    bool live_ = false;
    std::uint64_t frames_ = 0;
    int untilAnalysis_ = 0;
    double analysedAt_ = 0;
    Stays stays_;
    /// None until the next frame, after a change.
    std::optional<std::vector<Box>> leftOut_;
    std::vector<Cat> cats_;
    std::vector<Event> events_;
    /// A live frame must not wait for busy threads to copy it.
    tbb::task_arena alone_{1};

    /// While `pending_` is valid, the worker owns these two.
    Analyser analyser_;
    Buffer<std::uint8_t> liveGrey_;
    std::future<Findings> pending_;
    /// Last, so that its job ends before the rest goes.
    Worker<Findings> worker_;
};

Stream::Stream(Model model, const StreamOptions& options)
    : state_(std::make_unique<State>(std::move(model), checked(options))) {}

Stream::Stream(Stream&&) noexcept = default;
Stream& Stream::operator=(Stream&&) noexcept = default;
Stream::~Stream() = default;

void Stream::configure(Model model, const StreamOptions& options) {
    state_->configure(std::move(model), checked(options));
}

FrameReport Stream::process(const VideoFrame& frame) {
    return state_->process(frame);
}

void Stream::restart() {
    state_->restart();
}

FrameReport Stream::finish() {
    return state_->finish();
}

} // namespace fctf
