#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <iterator>
#include <vector>

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace fctf {

/// An arena of `threads` threads, or of every core for 0. Asking for more would make oneTBB print a warning.
inline tbb::task_arena arenaOf(int threads) {
    const int cores = tbb::info::default_concurrency();
    return {threads == 0 ? cores : std::min(threads, cores)};
}

/// Calls `job(i)` for each i under `count`, on the threads of the current arena. Jobs start in order, so
/// putting the long ones first balances the threads. While it waits, a thread takes no job of an outer
/// loop, so its thread-local memory is safe.
template <typename Job> void parallelFor(std::size_t count, const Job& job) {
    std::atomic<std::size_t> next = 0;
    const auto work = [&](std::size_t) {
        try {
            for (std::size_t i = next++; i < count; i = next++) {
                job(i);
            }
        } catch (...) {
            next = count;
            throw;
        }
    };
    const auto workers = std::min<std::size_t>(count, tbb::this_task_arena::max_concurrency());
    if (workers <= 1) {
        work(0);
    } else {
        tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, workers, work); });
    }
}

/// Calls `job(first, count)` for a band of a picture's rows on each thread, or for all rows if it is small.
template <typename Job> void forBands(int width, int height, const Job& job) {
    constexpr std::ptrdiff_t kFewestPixels = 1 << 15;
    const auto bands = static_cast<int>(std::clamp<std::ptrdiff_t>(
        std::ptrdiff_t{width} * height / kFewestPixels, 1, std::min(height, tbb::this_task_arena::max_concurrency())));
    const auto rowOf = [&](std::size_t band) { return static_cast<int>(height * band / bands); };
    parallelFor(bands, [&](std::size_t band) { job(rowOf(band), rowOf(band + 1) - rowOf(band)); });
}

/// The results of parallel jobs, in the order of the jobs.
template <typename T> std::vector<T> joined(std::vector<std::vector<T>> parts) {
    std::vector<T> whole;
    for (std::vector<T>& part : parts) {
        std::ranges::move(part, std::back_inserter(whole));
    }
    return whole;
}

} // namespace fctf
