#include "learners/svm_problems.h"

#include <algorithm>

#include "parallel.h"

namespace fctf::svm {

Constraint BinaryProblem::mostViolated(std::size_t sample, std::size_t transformation,
                                       const Weights& /*weights*/) const {
    Constraint constraint{1};
    constraint.add(examples_.featureOf(sample, transformation), examples_.isPositive(sample) ? 1 : -1);
    return constraint;
}

void RankProblem::prepare(const Weights& weights) {
    std::vector<Worst> worst(examples_.count());
    parallelFor(worst.size(), [&](std::size_t sample) {
        const double sign = examples_.isPositive(sample) ? 1 : -1;
        for (std::size_t transformation = 0; transformation < examples_.transformations(sample); ++transformation) {
            Feature feature = examples_.featureOf(sample, transformation);
            const double score = feature.score(weights);
            if (transformation == 0 || sign * score < sign * worst[sample].score) {
                worst[sample] = {std::move(feature), score};
            }
        }
    });
    positives_ = {};
    negatives_ = {};
    std::array<std::size_t, 2> dealt{};
    for (std::size_t sample = 0; sample < worst.size(); ++sample) {
        const bool positive = examples_.isPositive(sample);
        (positive ? positives_ : negatives_)[dealt[positive ? 1 : 0]++ % kGroups].push_back(std::move(worst[sample]));
    }
    pairs_ = static_cast<double>(std::max<std::size_t>(dealt[0] * dealt[1], 1));
    for (std::size_t group = 0; group < kGroups; ++group) {
        std::ranges::stable_sort(positives_[group], {}, &Worst::score);
        std::ranges::stable_sort(negatives_[group], {}, &Worst::score);
    }
}

// The sum of the constraints of the pairs that violate theirs.
Constraint RankProblem::mostViolated(std::size_t sample, std::size_t /*transformation*/,
                                     const Weights& /*weights*/) const {
    const std::vector<Worst>& positives = positives_[sample / kGroups];
    const std::vector<Worst>& negatives = negatives_[sample % kGroups];
    const double unit = static_cast<double>(samples()) / pairs_;
    Constraint constraint;
    const auto add = [&](const Worst& example, std::ptrdiff_t pairs) {
        if (pairs != 0) {
            constraint.add(example.feature, unit * static_cast<double>(pairs));
        }
    };
    for (const Worst& positive : positives) {
        const std::ptrdiff_t pairs =
            negatives.end() - std::ranges::partition_point(negatives, [&](const Worst& negative) {
                return positive.score - negative.score >= 1;
            });
        constraint.loss += unit * static_cast<double>(pairs);
        add(positive, pairs);
    }
    for (const Worst& negative : negatives) {
        add(negative, positives.begin() - std::ranges::partition_point(positives, [&](const Worst& positive) {
                          return positive.score - negative.score < 1;
                      }));
    }
    return constraint;
}

MarginProblem::MarginProblem(std::vector<Sample> samples, const Weights& start) : samples_(std::move(samples)) {
    for (Sample& sample : samples_) {
        for (Case& one : sample.cases) {
            one.margin -= one.feature.score(start);
        }
    }
}

Constraint MarginProblem::mostViolated(std::size_t sample, std::size_t /*transformation*/,
                                       const Weights& weights) const {
    const auto& [cost, cases] = samples_[sample];
    const Case& worst =
        *std::ranges::max_element(cases, {}, [&](const Case& one) { return one.margin - one.feature.score(weights); });
    Constraint constraint{cost * worst.margin};
    constraint.add(worst.feature, cost);
    return constraint;
}

Constraint RegressionProblem::mostViolated(std::size_t sample, std::size_t /*transformation*/,
                                           const Weights& weights) const {
    const auto& [feature, target] = cases_[sample];
    const double side = feature.score(weights) < target ? 1 : -1;
    Constraint constraint{side * target - tolerance_};
    constraint.add(feature, side);
    return constraint;
}

} // namespace fctf::svm
