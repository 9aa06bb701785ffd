#pragma once

#include <atomic>

#include "broker.h"
#include "commands.h"

namespace fctf::video {
struct RecorderOptions;
}

// Each command throws on a failure that stops it, and otherwise returns its exit status.
namespace fctf::cli {

inline constexpr double kMostRate = 1000;

/// How to find the visits in one stream.
struct VisitArguments {
    SearchArguments search{};
    std::vector<std::string> zones{};
    std::filesystem::path mask{};
    double leaveAfter = 0;
    double rate = 0;

    /// Throws an Error if one is bad.
    [[nodiscard]] video::RecorderOptions load() const;
};

struct ScanArguments {
    std::vector<std::filesystem::path> paths;
    std::filesystem::path out;
    VisitArguments visits{.rate = 5};
    bool annotate = false;
    bool reel = false;
};

struct WatchArguments {
    std::vector<std::string> sources;
    std::filesystem::path config;
    std::filesystem::path out;
    VisitArguments visits{.rate = 10};
    double maxGigabytes = 5;
    bool window = false;
    std::string run;
    /// The folder from which the path of its program starts.
    std::filesystem::path runFrom;
    std::vector<std::string> on;
    video::BrokerOptions mqtt;
};

struct MergeArguments {
    std::vector<std::filesystem::path> folders;
    std::filesystem::path out;
};

int scan(const ScanArguments& arguments);
int watch(const WatchArguments& arguments);
int merge(const MergeArguments& arguments);

/// From now on Ctrl-C, SIGTERM and SIGHUP set the flag, and no longer end the process.
std::atomic<bool>& stopOnSignals();

} // namespace fctf::cli
