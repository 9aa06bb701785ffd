#pragma once

#include <array>

#include "learners/svm_solver.h"

namespace fctf::svm {

/// Samples with one feature vector for each of their transformations. Read from many threads.
class Examples {
public:
    virtual ~Examples() = default;

    [[nodiscard]] virtual std::size_t count() const = 0;
    [[nodiscard]] virtual std::size_t transformations(std::size_t sample) const = 0;
    [[nodiscard]] virtual bool isPositive(std::size_t sample) const = 0;
    [[nodiscard]] virtual Feature featureOf(std::size_t sample, std::size_t transformation) const = 0;
};

/// The invariant binary SVM: every transformation of a positive scores at least 1, and of a negative at most -1.
class BinaryProblem : public Problem {
public:
    explicit BinaryProblem(const Examples& examples) : examples_(examples) {}

    [[nodiscard]] std::size_t samples() const override { return examples_.count(); }
    [[nodiscard]] std::size_t transformations(std::size_t sample) const override {
        return examples_.transformations(sample);
    }
    [[nodiscard]] Constraint mostViolated(std::size_t sample, std::size_t transformation,
                                          const Weights& weights) const override;

private:
    const Examples& examples_;
};

/// The invariant rank SVM: every transformation of a positive outscores every one of a negative by 1.
/// There are too many pairs for a slack each, so each class is dealt into groups, and the pairs of two groups
/// share a slack that stands for the sum of theirs. That leaves the objective as it is.
class RankProblem : public Problem {
public:
    explicit RankProblem(const Examples& examples) : examples_(examples) {}

    [[nodiscard]] std::size_t samples() const override { return kGroups * kGroups; }
    [[nodiscard]] std::size_t transformations(std::size_t /*sample*/) const override { return 1; }
    /// Searches the transformations, since an example's worst is the same in all its pairs.
    void prepare(const Weights& weights) override;
    [[nodiscard]] Constraint mostViolated(std::size_t sample, std::size_t transformation,
                                          const Weights& weights) const override;

private:
    static constexpr std::size_t kGroups = 32;

    struct Worst {
        Feature feature;
        double score = 0;
    };
    /// By rising score.
    using Groups = std::array<std::vector<Worst>, kGroups>;

    const Examples& examples_;
    Groups positives_;
    Groups negatives_;
    double pairs_ = 0;
};

/// An invariant SVM whose every case has a margin of its own, and which is held near given weights: its solution is
/// the change to them.
class MarginProblem : public Problem {
public:
    struct Case {
        Feature feature;
        /// The least that it should score.
        double margin = 0;
    };
    struct Sample {
        /// Of its slack.
        double cost = 1;
        std::vector<Case> cases{};
    };

    MarginProblem(std::vector<Sample> samples, const Weights& start);

    [[nodiscard]] std::size_t samples() const override { return samples_.size(); }
    /// mostViolated() searches the cases, as a clip has too many to make a constraint of each.
    [[nodiscard]] std::size_t transformations(std::size_t /*sample*/) const override { return 1; }
    [[nodiscard]] Constraint mostViolated(std::size_t sample, std::size_t transformation,
                                          const Weights& weights) const override;

private:
    std::vector<Sample> samples_;
};

/// Support vector regression: each score lies within `tolerance` of its target.
class RegressionProblem : public Problem {
public:
    struct Case {
        Feature feature;
        double target = 0;
    };

    RegressionProblem(std::vector<Case> cases, double tolerance) : cases_(std::move(cases)), tolerance_(tolerance) {}

    [[nodiscard]] std::size_t samples() const override { return cases_.size(); }
    [[nodiscard]] std::size_t transformations(std::size_t /*sample*/) const override { return 1; }
    [[nodiscard]] Constraint mostViolated(std::size_t sample, std::size_t transformation,
                                          const Weights& weights) const override;

private:
    std::vector<Case> cases_;
    double tolerance_;
};

} // namespace fctf::svm
