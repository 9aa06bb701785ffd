#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "ferns.h"

namespace fctf {

/// Sets each stage's bound so that it rejects its part of the share `loss` of some positives that training
/// has not seen. Every doubling of the stages gets about as much, since early rejections save the most work.
class RejectionBudget {
public:
    RejectionBudget(double loss, int stages) : loss_(loss), stages_(stages) {}

    /// `scores` are those of the positives still alive after `stage`, out of `population`.
    [[nodiscard]] std::int16_t boundFor(std::size_t stage, std::vector<int> scores, std::size_t population) const {
        const auto spentBy = [&](std::size_t stages) {
            return static_cast<std::size_t>(loss_ * static_cast<double>(population) * effortOf(stages) /
                                            effortOf(stages_));
        };
        if (scores.empty()) {
            return kLowestBound;
        }
        std::ranges::sort(scores);
        const int bound = scores[std::min(spentBy(stage + 1) - spentBy(stage), scores.size() - 1)];
        return static_cast<std::int16_t>(
            std::clamp<int>(bound, kLowestBound, std::numeric_limits<std::int16_t>::max()));
    }

private:
    // A vector of cells stops only when all have failed, so the very first rejections save little.
    static double effortOf(std::size_t stages) { return std::log1p(static_cast<double>(stages) / 4); }

    double loss_;
    std::size_t stages_;
};

} // namespace fctf
