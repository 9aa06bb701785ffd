#pragma once

#include <chrono>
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

/// Each frame's shortest time so far, in ms, which leaves out the machine's other work.
struct BestTimes {
    std::vector<double> times;

    template <typename Work> void pass(std::size_t count, const Work& work) {
        times.resize(count, std::numeric_limits<double>::infinity());
        for (std::size_t i = 0; i < count; ++i) {
            const auto start = std::chrono::steady_clock::now();
            work(i);
            times[i] = std::min(
                times[i], std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
        }
    }
    [[nodiscard]] double total() const { return std::accumulate(times.begin(), times.end(), 0.0); }
};

inline constexpr int kPasses = 10;

/// Gives the time of `first` over that of `second`, from passes in turn.
template <typename First, typename Second>
void compare(benchmark::State& state, std::size_t count, const First& first, const Second& second) {
    std::array<BestTimes, 2> best;
    while (state.KeepRunning()) {
        best[0].pass(count, first);
        best[1].pass(count, second);
    }
    state.counters["ratio"] = best[0].total() / best[1].total();
}

template <typename Run> benchmark::internal::Benchmark* add(const std::string& name, const Run& run) {
    return benchmark::RegisterBenchmark(name.c_str(), run)->Unit(benchmark::kMillisecond)->UseRealTime();
}

void addStages(const Photos& photos);
void addElements(const Photos& photos);

} // namespace fctf::bench
