#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "random.h"

namespace fctf {

/// One pose cell of one scene.
struct Sample {
    /// To the features of the current block.
    std::vector<std::uint8_t> responses;
    /// How much of its class the sample stands for: the inverse of its chance of being drawn.
    double importance = 1;
    /// Its score so far, in nats from the point at which the classes weigh the same.
    double margin = 0;
};

/// Samples' responses stored feature by feature, as the search for a split reads them.
class ResponseTable {
public:
    /// The rows of `first`, then those of `second`.
    ResponseTable(std::span<const Sample> first, std::span<const Sample> second);

    [[nodiscard]] std::size_t features() const { return columns_.size(); }
    const std::vector<std::uint8_t>& operator[](std::size_t feature) const { return columns_[feature]; }

private:
    std::vector<std::vector<std::uint8_t>> columns_;
};

/// Weighting by sampling (the paper's section 5) for a population too large to store: keeps a fixed number
/// of the samples offered, with chances in proportion to their weights. This is priority sampling (Duffield,
/// Lund and Thorup), so sums over the kept samples are unbiased and the order of the offers does not matter.
class Reservoir {
public:
    explicit Reservoir(std::size_t capacity) : capacity_(capacity) {}

    /// Safe from any thread. `seed` must be the sample's own. `make()` is called only if it may be kept.
    template <typename Make> void offer(double weight, Seed seed, const Make& make) {
        const double priority = weight / seed.fraction();
        if (priority > cutoff_.load(std::memory_order_relaxed)) {
            insert({priority, weight, make()});
        }
    }

    /// The samples, with their importances set. Call it once, after the last offer.
    std::vector<Sample> take();

private:
    struct Entry {
        double priority = 0;
        double weight = 0;
        Sample sample;
    };

    void insert(Entry entry);

    std::size_t capacity_;
    /// The highest priority that has been turned away.
    std::atomic<double> cutoff_ = 0;
    std::mutex mutex_;
    std::vector<Entry> heap_;
};

/// `count` indices into `weights`, in rising order, evenly spaced over the total weight from a random start.
std::vector<std::uint32_t> drawByWeight(std::span<const double> weights, int count, Random& random);

} // namespace fctf
