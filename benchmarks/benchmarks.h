#pragma once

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

template <typename Run> benchmark::internal::Benchmark* add(const std::string& name, const Run& run) {
    return benchmark::RegisterBenchmark(name.c_str(), run)->Unit(benchmark::kMillisecond)->UseRealTime();
}

void addStages(const Photos& photos);
void addElements(const Photos& photos);

} // namespace fctf::bench
