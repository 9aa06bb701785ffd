#include <csignal>
#include <future>

#include <fctf/json.h>

#include "console.h"
#include "files.h"
#include "watch_config.h"
#include "watcher.h"

namespace fctf::cli {
namespace {

using namespace std::chrono_literals;
using namespace video;
using Clock = std::chrono::steady_clock;

// In NAME=SOURCE, the name has nothing of a URI or a path.
CameraArguments cameraFrom(const std::string& text, const WatchArguments& arguments) {
    const std::size_t mark = text.find_first_of("=:/");
    const bool named = mark != std::string::npos && text[mark] == '=';
    return {text.substr(named ? mark + 1 : 0), named ? text.substr(0, mark) : "", arguments.visits, arguments.on};
}

void checkTriggers(const std::vector<Camera>& cameras) {
    using enum Event::Type;
    std::set<std::string> known{nameOf(Enter), nameOf(Leave)};
    for (const Camera& camera : cameras) {
        for (const Zone& zone : camera.options.stream.zones) {
            for (const std::string type : {nameOf(ZoneEnter), nameOf(ZoneLeave)}) {
                known.insert({type, type + ':' + zone.name});
            }
        }
    }
    for (const Camera& camera : cameras) {
        for (const std::string& trigger : camera.triggers) {
            if (!known.contains(trigger)) {
                std::string message = "no event \"" + trigger + "\" can happen; there are";
                std::ranges::for_each(known, [&](const std::string& name) { message += " \"" + name + '"'; });
                throw Error(message);
            }
        }
    }
}

std::vector<Camera> camerasFrom(const std::vector<CameraArguments>& given, std::uintmax_t cap) {
    std::vector<Camera> cameras;
    for (const CameraArguments& arguments : given) {
        const Address address(arguments.source);
        std::string name = arguments.name.empty() ? address.name : arguments.name;
        for (int copy = 2; std::ranges::count(cameras, name, &Camera::name) > 0; ++copy) {
            if (!arguments.name.empty()) {
                throw Error("two cameras are named " + name);
            }
            name = address.name + '-' + std::to_string(copy);
        }
        Camera camera{address,
                      name,
                      withErrorPrefix(name, [&] { return arguments.visits.load(); }),
                      {arguments.on.begin(), arguments.on.end()}};
        camera.options.live = true;
        // A clip that is being written cannot be removed.
        camera.options.clipBytes = cap / 4 / given.size();
        if (camera.triggers.empty()) {
            camera.triggers = {
                nameOf(camera.options.stream.zones.empty() ? Event::Type::Enter : Event::Type::ZoneEnter)};
        }
        cameras.push_back(std::move(camera));
    }
    checkTriggers(cameras);
    return cameras;
}

/// The terminal, for any thread. Nothing that goes wrong with it stops an alert.
class Console {
public:
    explicit Console(std::atomic<bool>& stop) : stop_(stop) {}

    void print(const std::string& line) {
        if (const std::scoped_lock lock(mutex_);
            std::fputs((line + '\n').c_str(), stdout) >= 0 && std::fflush(stdout) == 0) {
            return;
        }
        // The reader has gone, as with `| head -1`.
        stop_ = stop_ || errno == EPIPE;
        complain("cannot write to standard output");
    }

    /// Each message at most once in ten minutes.
    void complain(const std::string& message) {
        const std::scoped_lock lock(mutex_);
        std::erase_if(said_, [](const auto& entry) { return Clock::now() - entry.second > 10min; });
        if (said_.emplace(message, Clock::now()).second) {
            printError(message);
        }
    }

private:
    std::atomic<bool>& stop_;
    std::mutex mutex_;
    std::map<std::string, Clock::time_point> said_;
};

void keepHouse(const Watch& watch, std::uintmax_t cap) {
    try {
        watch.folder.trim(cap, watch.say);
        watch.folder.writePage();
    } catch (const Error& error) {
        watch.complain(error.what());
    }
}

void watchAll(const std::vector<Camera>& cameras, const Watch& watch, std::uintmax_t cap, std::atomic<bool>& stop) {
    std::list<std::future<void>> running;
    for (const Camera& camera : cameras) {
        running.push_back(std::async(std::launch::async, [&] { watchCamera(camera, watch); }));
    }
    std::exception_ptr failure;
    while (!running.empty()) {
        running.front().wait_for(500ms);
        try {
            const auto ended = std::ranges::find_if(
                running, [](const std::future<void>& one) { return one.wait_for(0s) == std::future_status::ready; });
            if (ended != running.end()) {
                std::future<void> result = std::move(*ended);
                running.erase(ended);
                result.get();
            }
            keepHouse(watch, cap);
            if (watch.home != nullptr) {
                watch.home->check();
            }
        } catch (const std::exception&) {
            failure = failure ? failure : std::current_exception();
            stop = true;
        }
    }
    if (failure) {
        std::rethrow_exception(failure);
    }
}

} // namespace

int watch(const WatchArguments& arguments) {
    std::atomic<bool>& stop = stopOnSignals();
    WatchArguments all = arguments;
    std::vector<CameraArguments> given = all.config.empty() ? std::vector<CameraArguments>() : readConfig(all);
    std::ranges::transform(all.sources, std::back_inserter(given),
                           [&](const std::string& source) { return cameraFrom(source, all); });
    if (given.empty() || all.out.empty()) {
        throw Error("give a source and --out, or a --config file that has them");
    }
    if (!(all.maxGigabytes >= kFewestGigabytes && all.maxGigabytes <= kMostGigabytes)) {
        throw Error("--max-gb must be over 0, and at most a million");
    }
    const auto cap = static_cast<std::uintmax_t>(all.maxGigabytes * 1e9);
    const std::vector<Camera> cameras = camerasFrom(given, cap);

    std::signal(SIGPIPE, SIG_IGN);
    Console console(stop);
    const Say complain = [&](const std::string& message) { console.complain(message); };
    std::optional<Hook> hook;
    if (!all.run.empty()) {
        hook.emplace(all.run, all.runFrom, complain);
    }
    Folder folder(all.out);
    std::optional<Home> home;
    if (!all.mqtt.address.empty()) {
        const char* password = g_getenv("FCTF_MQTT_PASSWORD");
        all.mqtt.password = all.mqtt.password.empty() && password != nullptr ? password : all.mqtt.password;
        std::map<std::string, std::vector<Zone>> zones;
        for (const Camera& camera : cameras) {
            zones[camera.name] = camera.options.stream.zones;
        }
        home.emplace(all.mqtt, zones, printNote);
    }
    printNote("The visits will be in " + (all.out / "index.html").string());
    watchAll(cameras,
             {folder, home ? &*home : nullptr, hook ? &*hook : nullptr, all.window,
              [&](const std::string& line) { console.print(line); }, printNote, complain, stop},
             cap, stop);
    return EXIT_SUCCESS;
}

} // namespace fctf::cli
