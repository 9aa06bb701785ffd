#pragma once

#include <array>
#include <map>
#include <optional>

#include <fctf/cat.h>

#include "json_lines.h"

namespace fctf::video {

/// When a frame was taken.
struct When {
    /// A camera's name, or a file's.
    std::string source;
    /// Seconds into a file; for a camera, the Unix time.
    double start = 0;
    /// The Unix time, if it is known.
    std::optional<double> clock{};
};

/// As in reports: 2027-03-01T06:30:00.250Z.
std::string isoTimeOf(double unixTime);

/// A line of visits.jsonl. Paths are relative to the folder, and places are fractions of the upright frame.
struct Visit {
    When when;
    double duration = 0;
    int id = 0;
    double score = 0;
    std::string name{};
    std::map<std::string, double> zones{};
    std::string snapshot{};
    /// The cat in the snapshot.
    Box box{};
    /// More than one if the visit is too long for one.
    std::vector<std::string> clips{};
    /// Seconds into the first.
    double clipStart = 0;
    std::string view{};
    /// Where its feet were, and for how many seconds.
    std::vector<std::array<double, 3>> places{};
};

Json jsonOf(const Visit& visit);
/// The same for a visit that is found again, or merged twice.
std::size_t hashOf(const Json& visit);
void forEachPath(Json& visit, const std::function<void(Json&)>& use);

} // namespace fctf::video
