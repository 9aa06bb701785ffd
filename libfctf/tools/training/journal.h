#pragma once

#include <functional>

#include "archive.h"
#include "checkpoint.h"

namespace fctf {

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
