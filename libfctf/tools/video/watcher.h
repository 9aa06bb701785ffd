#pragma once

#include "address.h"
#include "home.h"
#include "hook.h"
#include "recorder.h"

namespace fctf::video {

struct Camera {
    Address address;
    std::string name;
    RecorderOptions options;
    /// The events for which the command runs: a type, or for one zone TYPE:ZONE.
    std::set<std::string> triggers{};
};

/// What the cameras of one `fctf watch` share.
struct Watch {
    Folder& folder;
    /// Either may be null.
    Home* home = nullptr;
    Hook* hook = nullptr;
    bool window = false;
    /// Takes each report that has events, as a line.
    Say print;
    /// For news, and for trouble that may go on for long.
    Say say;
    Say complain;
    const std::atomic<bool>& stop;
};

/// Follows the camera, through any drop or stall, until it is stopped or a recording has ended.
/// Throws an Error if it has never given a frame, and trying again cannot help.
void watchCamera(const Camera& camera, const Watch& watch);

} // namespace fctf::video
