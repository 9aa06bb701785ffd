#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include "folder.h"

namespace fctf::video {

/// Runs the user's command for each event, one at a time, on a thread of its own, and never through a shell.
class Hook {
public:
    struct Call {
        /// Each replaces {key} within the arguments, and is FCTF_KEY in the environment.
        std::map<std::string, std::string> values;
        /// For standard input.
        std::string line;
        /// Becomes a file, the value "picture", for as long as the command runs.
        std::string jpeg;
    };

    /// Splits the command into words by a shell's quoting. A program's path starts from `folder`. Throws an Error if
    /// it names no program, or needs a shell.
    Hook(const std::string& command, const std::filesystem::path& folder, Say say);
    /// Gives the calls that are left a few seconds.
    ~Hook();

    void call(Call call);

private:
    void serve();
    void run(Call call);
    [[nodiscard]] bool isTooLate();

    std::vector<std::string> words_;
    Say say_;
    /// Guards the two below.
    std::mutex mutex_;
    std::deque<Call> calls_;
    std::optional<std::chrono::steady_clock::time_point> endBy_;
    std::condition_variable changed_;
    std::thread thread_;
};

} // namespace fctf::video
