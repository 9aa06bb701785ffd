#pragma once

#include "video_commands.h"

namespace fctf::cli {

inline constexpr double kFewestGigabytes = 1e-6;
inline constexpr double kMostGigabytes = 1e6;

struct CameraArguments {
    std::string source;
    /// With none, it follows from the source.
    std::string name;
    VisitArguments visits;
    std::vector<std::string> on;
};

/// Reads the arguments' TOML file over them, and returns its cameras. The paths in it start from its own folder.
std::vector<CameraArguments> readConfig(WatchArguments& arguments);

} // namespace fctf::cli
