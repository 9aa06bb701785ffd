#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <future>
#include <iterator>
#include <mutex>
#include <thread>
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

/// A thread that runs one job at a time. Unlike std::async it keeps its thread-local memory between jobs.
template <typename Result> class Worker {
public:
    /// The job before must have finished.
    template <typename Job> std::future<Result> start(Job job) {
        const std::scoped_lock lock(mutex_);
        task_ = std::packaged_task<Result()>(std::move(job));
        if (!thread_.joinable()) {
            thread_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
        }
        wake_.notify_one();
        return task_.get_future();
    }

private:
    void serve(const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        while (wake_.wait(lock, stop, [this] { return task_.valid(); })) {
            std::packaged_task<Result()> task = std::move(task_);
            lock.unlock();
            task();
            lock.lock();
        }
    }

    std::mutex mutex_;
    std::condition_variable_any wake_;
    std::packaged_task<Result()> task_;
    /// Last, so that it is joined before the rest goes.
    std::jthread thread_;
};

} // namespace fctf
