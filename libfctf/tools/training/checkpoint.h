#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <string>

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

} // namespace fctf
