#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include <fctf/error.h>

#include "parallel.h"

namespace fctf::cli {

/// Writes a result on standard output at once. Throws an Error if that fails, as on a full disk.
void printLine(const std::string& line);

/// These write on standard error.
void printError(const std::string& message);
void printNote(const std::string& line);

/// Writes progress on standard error, behind the time since it began.
class ProgressLog {
public:
    void print(const std::string& line) const;
    /// Also tells the time left, given the share of the work that is done.
    void print(const std::string& line, double done);
    /// Prints only every few seconds, so that short work says nothing.
    void countPictures(std::size_t done, std::size_t total);

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::chrono::steady_clock::time_point lastCount_ = start_;
    /// The pace is measured from this time and share, as a resumed training leaps ahead at first.
    std::optional<std::pair<std::chrono::steady_clock::time_point, double>> firstReport_;
};

/// Runs jobs side by side. One that fails is reported, in order, and the rest are still done.
struct Attempts {
    /// Put before each message.
    std::string source{};
    bool allDone = true;

    template <typename Item, typename Job> auto run(const std::vector<Item>& items, const Job& job) {
        std::vector<decltype(job(items[0]))> results(items.size());
        std::vector<std::string> errors(items.size());
        parallelFor(items.size(), [&](std::size_t i) {
            try {
                results[i] = job(items[i]);
            } catch (const Error& error) {
                errors[i] = source + error.what();
            }
        });
        std::erase(errors, "");
        std::ranges::for_each(errors, printError);
        allDone = allDone && errors.empty();
        return results;
    }
};

} // namespace fctf::cli
