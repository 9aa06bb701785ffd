#pragma once

#include <chrono>
#include <string>

namespace fctf::cli {

/// Writes a result on standard output at once. Throws an Error if that fails, as on a full disk.
void printLine(const std::string& line);

void printError(const std::string& message);

/// Writes progress on standard error, behind the time since it began.
class ProgressLog {
public:
    void print(const std::string& line) const;
    /// Prints only every few seconds, so that short work says nothing.
    void countPictures(std::size_t done, std::size_t total);

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::chrono::steady_clock::time_point lastCount_ = start_;
};

} // namespace fctf::cli
