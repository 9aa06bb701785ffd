#include "learners/samples.h"

#include <algorithm>
#include <numeric>

#include "parallel.h"

namespace fctf {

ResponseTable::ResponseTable(std::span<const Sample> first, std::span<const Sample> second) {
    std::vector<const std::uint8_t*> rows;
    for (const auto& samples : {first, second}) {
        for (const Sample& sample : samples) {
            rows.push_back(sample.responses.data());
            columns_.resize(sample.responses.size());
        }
    }
    // Square blocks use the whole of each cache line, on both sides.
    constexpr std::size_t kBlock = 64;
    parallelFor((features() + kBlock - 1) / kBlock, [&](std::size_t block) {
        const std::size_t end = std::min(features(), (block + 1) * kBlock);
        for (std::size_t feature = block * kBlock; feature < end; ++feature) {
            columns_[feature].resize(rows.size());
        }
        for (std::size_t firstRow = 0; firstRow < rows.size(); firstRow += kBlock) {
            const std::size_t count = std::min(kBlock, rows.size() - firstRow);
            const std::uint8_t* const* source = &rows[firstRow];
            for (std::size_t feature = block * kBlock; feature < end; ++feature) {
                std::uint8_t* column = &columns_[feature][firstRow];
                for (std::size_t row = 0; row < count; ++row) {
                    column[row] = source[row][feature];
                }
            }
        }
    });
}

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
