#include "short_runs.h"

#include <algorithm>
#include <cstdlib>
#include <functional>

namespace fctf {

ShortRuns::ShortRuns(const std::int8_t* weights, std::ptrdiff_t terms, std::ptrdiff_t stride) : runs(1) {
    // An input is within 128 of 128, so a sum that starts at -128 times its weights stays within 128 times their sizes.
    constexpr int kMiddle = 128;
    constexpr int kMostSize = 255;
    std::array<int, kSums> sizes{};
    for (int term = 0; term < terms; ++term, weights += stride) {
        std::array<int, kSums> own{};
        for (std::size_t i = 0; i < kSums; ++i) {
            own[i] = std::abs(weights[2 * i]) + std::abs(weights[2 * i + 1]);
        }
        std::ranges::transform(sizes, own, sizes.begin(), std::plus());
        if (std::ranges::max(sizes) > kMostSize) {
            runs.push_back({.first = term});
            sizes = own;
        }
        Run& run = runs.back();
        ++run.length;
        for (std::size_t i = 0; i < kSums; ++i) {
            const int start = -kMiddle * (weights[2 * i] + weights[2 * i + 1]);
            run.starts[i] = static_cast<std::int16_t>(run.starts[i] + start);
            excess[i / 2] += start;
        }
    }
}

} // namespace fctf
