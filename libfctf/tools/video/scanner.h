#pragma once

#include <atomic>

#include "recorder.h"
#include "recordings.h"

namespace fctf::video {

/// What the threads of one `fctf scan` share.
struct Scan {
    Folder& folder;
    RecorderOptions options;
    /// A digest of all that changes the results.
    std::string settings;
    bool annotate = false;
    int decoderThreads = 0;
    /// These two take each line of visits.jsonl, and each file that cannot be read.
    Say found;
    Say failed;
    const std::atomic<bool>& stop;
    /// Seconds of video that are done.
    std::atomic<double> seconds = 0;
};

/// Commits the visits whenever no cat is in view, so that a later run can go on from there.
/// Throws an Error if the results cannot be written.
void scanChain(std::span<const Recording> chain, Scan& scan);

} // namespace fctf::video
