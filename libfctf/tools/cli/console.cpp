#include "console.h"

#include <cerrno>
#include <cstdio>
#include <iostream>
#include <system_error>

#include <opencv2/core.hpp>

#include <fctf/error.h>

namespace fctf::cli {

using namespace std::chrono_literals;

void printLine(const std::string& line) {
    if (!(std::cout << line << '\n' << std::flush)) {
        throw Error("cannot write to standard output: " + std::generic_category().message(errno));
    }
}

void printError(const std::string& message) {
    printNote("fctf: " + message);
}

void printNote(const std::string& line) {
    // Unlike a C++ stream, it writes again once a full disk has room.
    std::fputs((line + '\n').c_str(), stderr);
}

void ProgressLog::print(const std::string& line) const {
    const long seconds = (std::chrono::steady_clock::now() - start_) / 1s;
    std::cerr << cv::format("[%2ld:%02ld] %s\n", seconds / 60, seconds % 60, line.c_str());
}

void ProgressLog::print(const std::string& line, double done) {
    const auto now = std::chrono::steady_clock::now();
    if (done > 0 && !firstReport_) {
        firstReport_ = {now, done};
    }
    std::string left;
    if (firstReport_ && done > firstReport_->second && done < 1) {
        const double seconds = std::chrono::duration<double>(now - firstReport_->first).count() * (1 - done) /
                               (done - firstReport_->second);
        left = seconds < 90 ? cv::format(", about %.0f s left", std::ceil(seconds / 5) * 5)
                            : cv::format(", about %.0f min left", seconds / 60);
    }
    print(cv::format("%s (%.0f%% done%s)", line.c_str(), std::floor(100 * done), left.c_str()));
}

void ProgressLog::countPictures(std::size_t done, std::size_t total) {
    const auto now = std::chrono::steady_clock::now();
    if (now - lastCount_ >= 5s) {
        lastCount_ = now;
        print(cv::format("%zu of %zu pictures", done, total));
    }
}

} // namespace fctf::cli
