#include "learners/splits.h"

#include <algorithm>
#include <cmath>

#include "buffer.h"
#include "parallel.h"

namespace fctf {
namespace {

constexpr int kLevels = kUnusedTest + 1;

struct Split {
    float loss = 0;
    std::uint8_t threshold = 0;
};

// The loss is Schapire and Singer's Z: the sum over the leaves of sqrt(positives * negatives).
// `groups` holds each sample's leaf so far and its class, as the start of their histogram.
Split bestSplit(const std::uint8_t* responses, const std::vector<std::uint16_t>& groups, int leaves) {
    std::array<int, std::size_t{kFernLeaves} * kLevels> counts; // NOLINT(*-member-init): only a part is used
    std::fill_n(counts.begin(), 2 * leaves * kLevels, 0);
    for (std::size_t i = 0; i < groups.size(); ++i) {
        ++counts[groups[i] + responses[i]];
    }
    std::array<float, kLevels> losses{};
    for (std::ptrdiff_t leaf = 0; leaf < leaves; ++leaf) {
        int* positives = &counts[2 * leaf * kLevels];
        int* negatives = positives + kLevels;
        for (int level = 1; level < kLevels; ++level) {
            positives[level] += positives[level - 1];
            negatives[level] += negatives[level - 1];
        }
        // Adding 1 keeps a tiny pure leaf from looking free.
        const auto z = [](int a, int b) { return std::sqrt(static_cast<float>(a + 1) * static_cast<float>(b + 1)); };
        for (int level = 0; level < kLevels; ++level) {
            losses[level] += z(positives[level], negatives[level]) +
                             z(positives[kLevels - 1] - positives[level], negatives[kLevels - 1] - negatives[level]);
        }
    }
    // Where a run of thresholds is as good, the middle one leaves the widest margin.
    auto* const best = std::ranges::min_element(losses);
    auto* const worse = std::find_if(best, losses.end(), [&](float loss) { return loss != *best; });
    return {*best, static_cast<std::uint8_t>(best - losses.begin() + (worse - best - 1) / 2)};
}

} // namespace

TableFern chooseTests(const ResponseTable& table, std::span<const std::uint32_t> candidates,
                      std::span<const std::uint32_t> rows, int depth) {
    const std::size_t count = rows.size();
    thread_local Buffer<std::uint8_t> scratch;
    std::uint8_t* gathered = scratch.reserve(static_cast<std::ptrdiff_t>(candidates.size() * count));
    std::vector<std::uint16_t> groups(count, 0);
    std::fill(groups.begin() + std::ssize(groups) / 2, groups.end(), kLevels);

    TableFern fern;
    fern.thresholds.fill(kUnusedTest);
    std::vector<Split> splits(candidates.size());
    for (int test = 0; test < depth; ++test) {
        parallelFor(candidates.size(), [&](std::size_t candidate) {
            std::uint8_t* responses = gathered + candidate * count;
            if (test == 0) {
                const std::uint8_t* column = table[candidates[candidate]].data();
                std::ranges::transform(rows, responses, [column](std::uint32_t row) { return column[row]; });
            }
            splits[candidate] = bestSplit(responses, groups, 1 << test);
        });
        const std::size_t best = std::ranges::min_element(splits, {}, &Split::loss) - splits.begin();
        fern.features[test] = candidates[best];
        fern.thresholds[test] = splits[best].threshold;
        for (std::size_t i = 0; i < count; ++i) {
            groups[i] += gathered[best * count + i] > splits[best].threshold ? 2 * kLevels << test : 0;
        }
    }
    return fern;
}

} // namespace fctf
