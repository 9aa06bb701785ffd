#include "watcher.h"

#include <future>
#include <utility>

#include <fctf/json.h>

#include "pixels.h"
#include "window.h"

namespace fctf::video {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr auto kLongestStall = 10s;
// The first frame waits for a key frame too.
constexpr auto kLongestStart = 30s;
constexpr auto kViewEvery = 60s;

double unixNow() {
    return static_cast<double>(g_get_real_time()) / G_USEC_PER_SEC;
}

bool isArrival(const Event& event) {
    return event.type == Event::Type::Enter || event.type == Event::Type::ZoneEnter;
}

// GStreamer 1.22's RTP jitter buffer can lock up for good as it stops. That must not keep a camera from being watched.
void closeOrAbandon(Input* input) {
    std::packaged_task<void()> close([input] { delete input; });
    const std::future<void> closed = close.get_future();
    std::thread(std::move(close)).detach();
    closed.wait_for(5s);
}

/// How much later than its promptest frame a connection's frames come.
class Lag {
public:
    Seconds of(const Frame& frame) {
        // A camera's clock may run slow by this share.
        constexpr double kDrift = 1e-3;
        const Seconds delay = Seconds(Clock::now().time_since_epoch()) * (1 - kDrift) - Seconds(frame.time);
        least_ = std::min(least_, delay);
        return delay - least_;
    }

private:
    Seconds least_ = Seconds::max();
};

class Watcher {
public:
    Watcher(const Camera& camera, const Watch& watch)
        : camera_(camera), watch_(watch),
          recorder_(watch.folder, camera.options, [&watch](const Error& error) { watch.complain(error.what()); }) {
        if (watch.window) {
            window_.emplace();
        }
    }

    void run() {
        for (auto pause = 1s; !watch_.stop; pause = std::min(pause + 1s, 5s)) {
            std::string cause;
            try {
                connect();
            } catch (const Error& error) {
                cause = camera_.name + ": " + camera_.address.hiddenIn(error.what());
                // A camera that is starting again may refuse anything for a while.
                if (!hasWorked_ && dynamic_cast<const LastingError*>(&error) != nullptr) {
                    throw Error(cause);
                }
            }
            if (cause.empty()) {
                return;
            }
            if (lastCause_.empty()) {
                pause = 1s;
            }
            if (std::exchange(lastCause_, cause) != cause) {
                watch_.say(cause + "; trying again");
            }
            for (const auto again = Clock::now() + pause; Clock::now() < again && !watch_.stop;) {
                std::this_thread::sleep_for(50ms);
            }
        }
    }

private:
    void connect() {
        const std::unique_ptr<Input, void (*)(Input*)> owner(new Input(camera_.address.source, 0), closeOrAbandon);
        Input& input = *owner;
        // Before the input is closed, which a camera that has hung makes slow.
        try {
            read(input);
        } catch (const Error&) {
            disconnect(input);
            throw;
        }
        disconnect(input);
    }

    void read(Input& input) {
        bool isRecording = false;
        Lag lag;
        for (auto limit = Clock::now() + kLongestStart; !watch_.stop;) {
            if (const std::optional<Frame> frame = input.next()) {
                if (!std::exchange(connected_, true)) {
                    isRecording = input.duration() && !camera_.address.source.isPaced();
                    greet();
                }
                // What the decoder cannot keep up with piles up in memory, and makes every alert late.
                if (!isRecording && lag.of(*frame) > kLongestStall) {
                    throw Error("decoding cannot keep up; a smaller stream would help");
                }
                see(*frame, input);
                limit = Clock::now() + kLongestStall;
            } else if (input.ended() && isRecording) {
                return;
            } else if (input.ended() || Clock::now() > limit) {
                throw Error(input.ended() ? "the stream has ended" : "no frames are coming");
            }
        }
    }

    void greet() {
        hasWorked_ = true;
        lastCause_.clear();
        viewDue_ = {};
        watch_.say(camera_.name + ": watching");
        if (watch_.home != nullptr) {
            watch_.home->setAvailable(camera_.name, true);
        }
    }

    void disconnect(Input& input) {
        if (std::exchange(connected_, false)) {
            tell(recorder_.finish(), unixNow(), nullptr);
            record(input);
            if (watch_.home != nullptr) {
                watch_.home->setAvailable(camera_.name, false);
            }
        }
    }

    void see(const Frame& frame, Input& input) {
        const double now = unixNow();
        const std::optional<FrameReport> report = recorder_.search(frame, {camera_.name, now, now});
        if (report) {
            tell(*report, now, &frame);
            if (Clock::now() >= viewDue_) {
                viewDue_ = Clock::now() + kViewEvery;
                recorder_.showView(frame, *report, camera_.name, camera_.name);
            }
            shown_ = *report;
        }
        record(input);
        if (window_) {
            attempt([&] { window_->show(pictureOf(frame, shown_)); });
        }
    }

    void record(Input& input) {
        std::ranges::move(recorder_.record(input.takePackets()), std::back_inserter(unwritten_));
        // Visits wait for a full disk, but not without end.
        constexpr std::size_t kMostUnwritten = 1000;
        if (!unwritten_.empty() && (Clock::now() >= writeDue_ || !connected_)) {
            attempt([&] {
                writeDue_ = Clock::now() + 5s;
                watch_.folder.commit(unwritten_);
                unwritten_.clear();
                writeDue_ = {};
            });
            unwritten_.resize(std::min(unwritten_.size(), kMostUnwritten));
        }
    }

    void attempt(const std::function<void()>& work) const {
        try {
            work();
        } catch (const Error& error) {
            watch_.complain(error.what());
        }
    }

    void tell(FrameReport report, double now, const Frame* frame) {
        if (report.events.empty()) {
            return;
        }
        report.source = camera_.name;
        report.time = isoTimeOf(now);
        watch_.print(toJson(report));
        const bool shows = frame != nullptr && (watch_.home != nullptr || watch_.hook != nullptr) &&
                           std::ranges::any_of(report.events, isArrival);
        const std::string jpeg = shows ? jpegOf(*frame, report) : "";
        if (watch_.home != nullptr) {
            watch_.home->tell(report, jpeg);
        }
        for (const Event& event : report.events) {
            const std::string type = nameOf(event.type);
            if (watch_.hook != nullptr &&
                (camera_.triggers.contains(type) || camera_.triggers.contains(type + ':' + event.zone))) {
                watch_.hook->call({{{"event", type},
                                    {"source", camera_.name},
                                    {"time", report.time},
                                    {"id", std::to_string(event.id)},
                                    {"name", event.name},
                                    {"zone", event.zone}},
                                   lineFor(event, report),
                                   isArrival(event) ? jpeg : recorder_.bestJpegOf(event.id)});
            }
        }
    }

    const Camera& camera_;
    const Watch& watch_;
    Recorder recorder_;
    std::optional<Window> window_;
    FrameReport shown_;
    std::vector<Visit> unwritten_;
    bool connected_ = false;
    bool hasWorked_ = false;
    std::string lastCause_;
    Clock::time_point viewDue_;
    Clock::time_point writeDue_;
};

} // namespace

void watchCamera(const Camera& camera, const Watch& watch) {
    Watcher(camera, watch).run();
}

} // namespace fctf::video
