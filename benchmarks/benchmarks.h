#pragma once

#include <chrono>
#include <filesystem>
#include <numeric>
#include <vector>

#include <benchmark/benchmark.h>
#include <opencv2/core.hpp>

namespace fctf::bench {

using Photos = std::vector<cv::Mat>;

/// The photos stretched to one size; fewer of them if that is large.
Photos resized(const Photos& photos, cv::Size size);

/// Times `work(i)` for i from 0 to `count`, in whole passes, so that every benchmark sees every photo equally.
template <typename Work> void timeEach(benchmark::State& state, std::size_t count, const Work& work) {
    work(0);
    while (state.KeepRunningBatch(static_cast<benchmark::IterationCount>(count))) {
        for (std::size_t i = 0; i < count; ++i) {
            work(i);
        }
    }
}

/// The time of each frame of each pass, in ms.
struct Times {
    std::vector<double> times;

    template <typename Work> void pass(std::size_t count, const Work& work) {
        for (std::size_t i = 0; i < count; ++i) {
            const auto start = std::chrono::steady_clock::now();
            work(i);
            times.push_back(
                std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
        }
    }
    [[nodiscard]] double total() const { return std::accumulate(times.begin(), times.end(), 0.0); }
};

inline constexpr int kPasses = 10;

/// Gives the time of `first` over that of `second`, from passes in turn.
template <typename First, typename Second>
void compare(benchmark::State& state, std::size_t count, const First& first, const Second& second) {
    std::array<Times, 2> sides;
    while (state.KeepRunning()) {
        sides[0].pass(count, first);
        sides[1].pass(count, second);
    }
    state.counters["ratio"] = sides[0].total() / sides[1].total();
}

template <typename Run> benchmark::internal::Benchmark* add(const std::string& name, const Run& run) {
    return benchmark::RegisterBenchmark(name.c_str(), run)->Unit(benchmark::kMillisecond)->UseRealTime();
}

void addStages(const Photos& photos);
void addClip(const std::filesystem::path& clip);
void addElements(const Photos& photos);

} // namespace fctf::bench
