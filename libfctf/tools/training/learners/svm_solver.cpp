#include "learners/svm_solver.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <span>

#include "parallel.h"
#include "random.h"

namespace fctf::svm {
namespace {

// The kept planes are optimised until their own gap is this share of the whole problem's.
constexpr double kInnerShare = 0.1;
constexpr int kMaxEpochs = 200;
// A plane is dropped when it has had no weight for this many passes.
constexpr int kIdlePasses = 3;

void addTo(Weights& weights, const Constraint& constraint, double factor) {
    for (const Feature& feature : constraint.margin) {
        weights.col(feature.slot) += static_cast<float>(factor) * feature.values;
    }
}

double dot(const Constraint& a, const Constraint& b) {
    double sum = 0;
    for (const Feature& first : a.margin) {
        for (const Feature& second : b.margin) {
            sum += first.slot == second.slot ? first.values.dot(second.values) : 0;
        }
    }
    return sum;
}

/// One sample's planes and their dual variables, which add up to its share of the cost. The first plane is
/// empty: it says that the slack is not negative.
class WorkingSet {
public:
    explicit WorkingSet(double cost) : planes_{{{}, cost}} {}

    /// Keeps the constraint if it asks for more than those already here.
    void offer(Constraint constraint, double violation, const Weights& weights) {
        const bool cuts = std::ranges::all_of(
            planes_, [&](const Plane& plane) { return violation > plane.constraint.violation(weights); });
        for (Plane& plane : std::span(planes_).subspan(1)) {
            plane.idle = plane.share > 0 ? 0 : plane.idle + 1;
        }
        std::erase_if(planes_, [](const Plane& plane) { return plane.idle >= kIdlePasses; });
        if (cuts) {
            const double norm = dot(constraint, constraint);
            planes_.push_back({std::move(constraint), 0, norm});
        }
    }

    /// Moves weight from the least violated plane to the most. Returns the set's duality gap before that.
    double improve(Weights& weights) {
        Plane* most = &planes_.front();
        Plane* least = nullptr;
        for (Plane& plane : planes_) {
            plane.violation = plane.constraint.violation(weights);
            most = plane.violation > most->violation ? &plane : most;
            least = plane.share > 0 && (least == nullptr || plane.violation < least->violation) ? &plane : least;
        }
        double gap = 0;
        for (const Plane& plane : planes_) {
            gap += plane.share * (most->violation - plane.violation);
        }
        if (least != nullptr && gap > 0) {
            const double curvature = most->norm + least->norm - 2 * dot(most->constraint, least->constraint);
            const double step =
                std::min(least->share, (most->violation - least->violation) / std::max(curvature, 1e-12));
            most->share += step;
            least->share -= step;
            addTo(weights, most->constraint, step);
            addTo(weights, least->constraint, -step);
        }
        return gap;
    }

    /// Adds its part to the weights, the dual objective's linear term and the count of constraints.
    void contribute(Solution& solution) const {
        for (const Plane& plane : std::span(planes_).subspan(1)) {
            addTo(solution.weights, plane.constraint, plane.share);
            solution.dual += plane.share * plane.constraint.loss;
            solution.constraints += plane.share > 0 ? 1 : 0;
        }
    }

private:
    struct Plane {
        Constraint constraint;
        double share = 0;
        double norm = 0;
        double violation = 0;
        int idle = 0;
    };

    std::vector<Plane> planes_;
};

// Summed afresh, as single precision drifts over millions of steps.
Solution solutionOf(const std::vector<WorkingSet>& sets, const Settings& settings) {
    Solution solution{Weights::Zero(settings.features, settings.slots)};
    for (const WorkingSet& set : sets) {
        set.contribute(solution);
    }
    solution.dual -= solution.weights.cast<double>().squaredNorm() / 2;
    return solution;
}

// Gives each set its sample's most violated constraint, and returns the sum of the slacks.
double cut(Problem& problem, const Weights& weights, std::vector<WorkingSet>& sets) {
    problem.prepare(weights);
    std::vector<double> slacks(sets.size());
    parallelFor(sets.size(), [&](std::size_t sample) {
        Constraint worst;
        for (std::size_t transformation = 0; transformation < problem.transformations(sample); ++transformation) {
            Constraint constraint = problem.mostViolated(sample, transformation, weights);
            if (const double violation = constraint.violation(weights); violation > slacks[sample]) {
                slacks[sample] = violation;
                worst = std::move(constraint);
            }
        }
        sets[sample].offer(std::move(worst), slacks[sample], weights);
    });
    return std::accumulate(slacks.begin(), slacks.end(), 0.0);
}

void optimise(std::vector<WorkingSet>& sets, Weights weights, double tolerance, Random& random) {
    std::vector<std::size_t> order(sets.size());
    std::iota(order.begin(), order.end(), 0);
    double gap = std::numeric_limits<double>::infinity();
    for (int epoch = 0; epoch < kMaxEpochs && gap > tolerance; ++epoch) {
        random.keep(order, order.size());
        gap = 0;
        for (const std::size_t sample : order) {
            gap += sets[sample].improve(weights);
        }
    }
}

} // namespace

void Constraint::add(const Feature& feature, double factor) {
    const auto same = std::ranges::find(margin, feature.slot, &Feature::slot);
    if (same == margin.end()) {
        margin.push_back({feature.slot, static_cast<float>(factor) * feature.values});
    } else {
        same->values += static_cast<float>(factor) * feature.values;
    }
}

double Constraint::violation(const Weights& weights) const {
    double violation = loss;
    for (const Feature& feature : margin) {
        violation -= feature.score(weights);
    }
    return violation;
}

Solution solve(Problem& problem, const Settings& settings, const std::function<void(const Solution&)>& report) {
    const double costOfSlack = settings.cost / static_cast<double>(std::max<std::size_t>(problem.samples(), 1));
    std::vector<WorkingSet> sets(problem.samples(), WorkingSet(costOfSlack));
    Random random(Seed(0) / 0);
    Solution best;
    for (int pass = 1;; ++pass) {
        Solution now = solutionOf(sets, settings);
        now.primal = now.weights.cast<double>().squaredNorm() / 2 + costOfSlack * cut(problem, now.weights, sets);
        // The dual only rises, but the primal may too. No weights at all are no use, however well they score.
        if (pass <= 2 || now.primal < best.primal) {
            best = now;
        }
        best.dual = now.dual;
        best.passes = pass;
        if (report) {
            report(best);
        }
        if (best.gap() <= settings.gap || pass >= settings.passes) {
            return best;
        }
        optimise(sets, now.weights, kInnerShare * (best.primal - best.dual), random);
    }
}

} // namespace fctf::svm
