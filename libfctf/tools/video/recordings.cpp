#include "recordings.h"

#include <algorithm>
#include <fstream>

#include "files.h"
#include "input.h"

namespace fctf::video {
namespace {

namespace fs = std::filesystem;

// Names give whole seconds, and recorders cut at key frames.
constexpr double kLongestGap = 2.5;

/// The whole of the first match, and then its groups; nothing if there is none.
std::vector<std::string> match(const char* pattern, const std::string& text) {
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, static_cast<GRegexCompileFlags>(G_REGEX_RAW | G_REGEX_DOTALL), {}, nullptr);
    g_autoptr(GMatchInfo) found = nullptr;
    g_regex_match(regex, text.c_str(), {}, &found);
    if (g_match_info_matches(found) == FALSE) {
        return {};
    }
    g_auto(GStrv) groups = g_match_info_fetch_all(found);
    return {groups, groups + g_strv_length(groups)};
}

std::string without(const char* pattern, const std::string& text) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, {}, nullptr);
    return taken(g_regex_replace_literal(regex, text.c_str(), -1, 0, "", {}, nullptr));
}

// The date may be in the folders' names, as in 2027/03/01/063000.mp4, but the seconds must be in the file's.
bool readTime(const std::string& path, Recording& recording) {
    const std::vector<std::string> parts =
        match(R"(^(.*?)(?<!\d)(20\d\d)[-_./]?(\d\d)[-_./]?(\d\d)(?:[-_./T ]| at )?(\d\d)[-_.:/h]?(\d\d)[-_.:m]?(\d\d))"
              R"((?:\d{3}(?!\d))?(Z?)([^/]*)$)",
              path);
    if (parts.empty()) {
        return false;
    }
    const auto number = [&](std::size_t group) { return std::stoi(parts[group]); };
    // Pixel phones name their files in UTC.
    const auto make = parts[8].empty() && !parts[1].ends_with("/PXL_") ? g_date_time_new_local : g_date_time_new_utc;
    g_autoptr(GDateTime) time = make(number(2), number(3), number(4), number(5), number(6), number(7));
    if (time == nullptr) {
        return false;
    }
    recording.clock = g_date_time_to_unix(time);
    recording.clockIsInName = true;
    // A folder for each day is no part of the series, and neither is a time of ending.
    recording.series = without(R"(20\d\d[-_./]?\d\d[-_./]?\d\d/)", parts[1]) +
                       without(R"(20\d\d[-_.]\d\d[-_.]\d\d|\d\d[-_.:]\d\d[-_.:]\d\d|[\dA-F]{5,})", parts[9]);
    return true;
}

bool follows(const Recording& earlier, const Recording& later) {
    if (earlier.series != later.series || later.position > 0) {
        return false;
    }
    const bool counts = earlier.counter && later.counter == *earlier.counter + 1;
    if (!earlier.clock || !later.clock || !earlier.duration) {
        return counts;
    }
    // Files that were cut from a longer one have the time of the cutting.
    const double gap = *later.clock - *earlier.clock - *earlier.duration;
    return gap <= kLongestGap &&
           (counts || (gap >= -kLongestGap && later.clockIsInName && later.clock > earlier.clock));
}

} // namespace

Recording recordingIn(const fs::path& file) {
    std::error_code error;
    const std::uintmax_t size = fs::file_size(file, error);
    std::string head(std::min<std::uintmax_t>(size, 1 << 16), '\0');
    std::string tail = head;
    if (!error && !std::ifstream(file, std::ios::binary)
                       .read(head.data(), std::ssize(head))
                       .seekg(-std::ssize(tail), std::ios::end)
                       .read(tail.data(), std::ssize(tail))) {
        error.assign(errno, std::generic_category());
    }
    if (error || size == 0) {
        throw Error(file.string() + ": " +
                    (error == std::errc::not_supported ? "not a regular file"
                     : error                           ? error.message()
                                                       : "it is empty"));
    }
    Recording recording{file, digestOf(fs::canonical(file).string() + head), "", size};
    const std::string path = fs::absolute(file).lexically_normal().replace_extension().string();
    if (!readTime(path, recording)) {
        const std::vector<std::string> parts = match(R"(^(.*\D)(0\d{1,8}|\d{3,9})$)", path);
        recording.series = parts.empty() ? path : parts[1];
        recording.counter = parts.empty() ? std::nullopt : std::optional(std::stol(parts[2]));
    }
    recording.contentKey = digestOf(file.filename().string() + std::to_string(size) +
                                    std::to_string(recording.clock.value_or(0)) + head + tail);
    return recording;
}

void probe(Recording& recording) {
    withErrorPrefix(recording.file.string(), [&] {
        Input input({.location = recording.file.string()}, 1);
        input.nextOfFile();
        recording.duration = input.duration();
        recording.clock = recording.clock ? recording.clock : input.recordedAt();
    });
}

std::vector<std::vector<Recording>> chainsOf(std::vector<Recording> recordings) {
    std::ranges::stable_sort(recordings, {}, [](const Recording& recording) {
        return std::tie(recording.series, recording.counter, recording.clock);
    });
    std::vector<std::vector<Recording>> chains;
    for (Recording& recording : recordings) {
        if (chains.empty() || !follows(chains.back().back(), recording)) {
            chains.emplace_back();
        }
        chains.back().push_back(std::move(recording));
    }
    return chains;
}

} // namespace fctf::video
