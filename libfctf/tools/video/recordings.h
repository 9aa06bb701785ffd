#pragma once

#include <filesystem>

#include "folder.h"

namespace fctf::video {

/// A video file, and what its name and container say of its place among a recorder's others.
struct Recording {
    std::filesystem::path file;
    /// The same for the same file in a later run, even if it has grown.
    std::string key;
    /// The same for the whole file in another folder.
    std::string contentKey;
    std::uintmax_t size = 0;
    /// Its path without the time or the counter, which one recorder's files share.
    std::string series{};
    std::optional<long> counter{};
    /// The Unix time of its start.
    std::optional<double> clock{};
    bool clockIsInName = false;
    std::optional<double> duration{};
    /// Where an earlier run stopped.
    double position = 0;
};

/// Reads only the name and the first and last bytes. This and the next throw an Error that names the file.
Recording recordingIn(const std::filesystem::path& file);

/// Decodes a frame, and fills in what the container knows.
void probe(Recording& recording);

/// Each chain holds files that follow each other without a gap, as far as their names and times tell.
std::vector<std::vector<Recording>> chainsOf(std::vector<Recording> recordings);

} // namespace fctf::video
