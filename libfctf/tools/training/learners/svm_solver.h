#pragma once

#include <functional>
#include <vector>

#include <Eigen/Core>

namespace fctf::svm {

/// One column for each slot of the slot kernel; a linear machine has one.
using Weights = Eigen::MatrixXf;

/// A joint feature vector that is 0 outside one slot.
struct Feature {
    int slot = 0;
    Eigen::VectorXf values;

    [[nodiscard]] double score(const Weights& weights) const { return weights.col(slot).dot(values); }
};

/// A cutting plane: the weights must give `margin` a score of `loss`, or its sample's slack pays the difference.
struct Constraint {
    double loss = 0;
    /// The true output's features less the rival's. No two share a slot.
    std::vector<Feature> margin{};

    void add(const Feature& feature, double factor);
    [[nodiscard]] double violation(const Weights& weights) const;
};

/// A training set, a loss and a joint feature map. Each sample has one slack for all its transformations.
class Problem {
public:
    virtual ~Problem() = default;

    [[nodiscard]] virtual std::size_t samples() const = 0;
    [[nodiscard]] virtual std::size_t transformations(std::size_t sample) const = 0;

    /// Called before each search of the samples, with its weights.
    virtual void prepare(const Weights& /*weights*/) {}
    /// The most violated constraint over the outputs of one transformed sample. Called from many threads.
    [[nodiscard]] virtual Constraint mostViolated(std::size_t sample, std::size_t transformation,
                                                  const Weights& weights) const = 0;
};

struct Settings {
    int features = 0;
    int slots = 1;
    /// The objective is half the weights' squared norm, plus this times the mean slack.
    double cost = 1;
    /// It stops when the objective is proved to be within this share of its optimum, or after `passes`.
    double gap = 0.01;
    int passes = 1000;
};

struct Solution {
    Weights weights;
    /// The weights' objective, and a lower bound on the optimum.
    double primal = 0;
    double dual = 0;
    int passes = 0;
    /// The virtual samples that the weights are made of.
    std::size_t constraints = 0;

    [[nodiscard]] double gap() const { return primal > 0 ? (primal - dual) / primal : 0; }
};

/// The n-slack cutting-plane method, on the threads of the current arena; their number does not change the
/// result. `report` is given the best solution so far after each pass.
Solution solve(Problem& problem, const Settings& settings, const std::function<void(const Solution&)>& report = {});

} // namespace fctf::svm
