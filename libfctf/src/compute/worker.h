#pragma once

#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>

namespace fctf {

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
