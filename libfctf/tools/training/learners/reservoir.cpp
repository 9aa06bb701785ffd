#include "learners/reservoir.h"

#include <algorithm>
#include <numeric>

namespace fctf {

void Reservoir::insert(Entry entry) {
    const std::scoped_lock lock(mutex_);
    heap_.push_back(std::move(entry));
    std::ranges::push_heap(heap_, std::greater(), &Entry::priority);
    if (heap_.size() > capacity_) {
        std::ranges::pop_heap(heap_, std::greater(), &Entry::priority);
        cutoff_ = std::max(cutoff_.load(), heap_.back().priority);
        heap_.pop_back();
    }
}

std::vector<Sample> Reservoir::take() {
    std::ranges::sort(heap_, std::greater(), &Entry::priority);
    std::vector<Sample> samples;
    samples.reserve(heap_.size());
    for (Entry& entry : heap_) {
        entry.sample.importance = std::max(1.0, cutoff_ / entry.weight);
        samples.push_back(std::move(entry.sample));
    }
    heap_.clear();
    return samples;
}

std::vector<std::uint32_t> drawByWeight(std::span<const double> weights, int count, Random& random) {
    const double spacing = std::accumulate(weights.begin(), weights.end(), 0.0) / count;
    const double start = random.between(0, 1);
    std::vector<std::uint32_t> drawn(count);
    std::uint32_t index = 0;
    double passed = weights[0];
    for (int i = 0; i < count; ++i) {
        while (passed <= (start + i) * spacing && index + 1 < weights.size()) {
            passed += weights[++index];
        }
        drawn[i] = index;
    }
    return drawn;
}

} // namespace fctf
