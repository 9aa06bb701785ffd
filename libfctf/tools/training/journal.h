#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include "archive.h"

namespace fctf {

/// Each level's state so far, kept in a file from which an interrupted training goes on to the same model.
class Checkpoint {
public:
    /// Keeps nothing.
    Checkpoint() = default;
    /// The file's name must stand for all that decides the model. One that is missing or damaged holds nothing.
    explicit Checkpoint(std::filesystem::path file);

    [[nodiscard]] bool empty() const { return states_.empty(); }
    [[nodiscard]] std::string_view stateOf(const std::string& level) const;
    /// Writes the file, unless it was written a moment ago.
    void keep(const std::string& level, std::string state);

private:
    std::filesystem::path file_;
    std::map<std::string, std::string> states_;
    std::chrono::steady_clock::time_point written_;
};

/// Takes a line about how training is going, and the share of all its work that is done.
using Progress = std::function<void(const std::string& line, double done)>;

/// How one level's trainer tells of its progress and keeps its state.
struct Journal {
    std::string level;
    /// Takes the share of this level's work.
    Progress progress;
    Checkpoint& checkpoint;

    void note(const std::string& line, double done) const { progress(level + ": " + line, done); }

    /// Sets the values to those last recorded, if any were.
    template <typename... State> bool resume(State&... state) const {
        Reader reader{checkpoint.stateOf(level)};
        const bool recorded = !reader.bytes.empty();
        if (recorded) {
            reader(state...);
        }
        return recorded;
    }

    template <typename... State> void record(const State&... state) const {
        Writer writer;
        writer(state...);
        checkpoint.keep(level, std::move(writer.bytes));
    }
};

} // namespace fctf
