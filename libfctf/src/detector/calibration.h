#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "candidate.h"
#include "sigmoid.h"

namespace fctf {

/// A logistic regression from what the levels found to the probability of a cat.
struct Calibration {
    static constexpr int kInputs = 7;
    using Inputs = std::array<double, kInputs>;

    Inputs weights{};
    /// The body's evidence counts up to this many nats, so a weak enough head needs no belly search.
    double maxEvidence = 0;

    [[nodiscard]] Inputs inputsOf(const Candidate& head, double bodyEvidence) const {
        return {1,
                head.peak,
                head.support,
                head.screen,
                head.network,
                head.svm,
                std::clamp(bodyEvidence, -maxEvidence, maxEvidence)};
    }

    [[nodiscard]] double logOdds(const Inputs& inputs) const {
        return std::inner_product(inputs.begin(), inputs.end(), weights.begin(), 0.0);
    }

    [[nodiscard]] double probability(const Candidate& head, double bodyEvidence) const {
        return sigmoid(logOdds(inputsOf(head, bodyEvidence)) - head.penalty);
    }

    /// The most that any body can make of this head.
    [[nodiscard]] double bestCase(const Candidate& head) const {
        return std::max(probability(head, maxEvidence), probability(head, -maxEvidence));
    }

    bool operator==(const Calibration&) const = default;
};

} // namespace fctf
