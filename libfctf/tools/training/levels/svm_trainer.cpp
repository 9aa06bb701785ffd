#include "levels/svm_trainer.h"

#include <algorithm>

#include "geometry.h"
#include "learners/svm_problems.h"
#include "levels/slot_kernel.h"
#include "levels/virtual_samples.h"
#include "parallel.h"

namespace fctf {
namespace {

enum class Branch { Samples, Clusters, Tilts };

// From 0 for the true head to 1, the loss of missing it, for one that is about a radius off.
double lossOf(const Circle& head, const Circle& truth) {
    return std::min(1.0, distance(head.centre, truth.centre) / truth.radius + std::log(radiusRatio(head, truth)));
}

/// The equivariant detector. A sample's outputs are the heads near its own, and "no cat", which scores 0.
class DetectionProblem : public svm::Problem {
public:
    DetectionProblem(const VirtualSamples& samples, const SlotKernel& kernel) : samples_(samples), kernel_(kernel) {}

    [[nodiscard]] std::size_t samples() const override { return samples_.count(); }
    [[nodiscard]] std::size_t transformations(std::size_t sample) const override {
        return samples_.transformations(sample);
    }

    void prepare(const svm::Weights& weights) override { machine_ = HeadSvm(kernel_.levelOf(weights)); }

    [[nodiscard]] svm::Constraint mostViolated(std::size_t sample, std::size_t transformation,
                                               const svm::Weights& /*weights*/) const override {
        const auto [picture, label] = samples_.make(sample, transformation);
        thread_local Neighbourhood outputs;
        outputs.compute(picture, label.head, {});
        const std::vector<HeadSvm::Output> scores = machine_.scoresOf(outputs);
        const auto featureAt = [&](std::size_t i) {
            return kernel_.featureOf(outputs.descriptorAt(i), scores[i].slot);
        };

        const bool isCat = samples_.isCat(sample);
        std::optional<std::size_t> rival;
        svm::Constraint constraint{isCat ? 1.0 : 0.0};
        double highest = constraint.loss;
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            const double loss = isCat ? lossOf(outputs.headAt(i), label.head) : 1;
            if (loss + scores[i].score > highest) {
                highest = loss + scores[i].score;
                constraint.loss = loss;
                rival = i;
            }
        }
        if (isCat) {
            constraint.add(featureAt(outputs.middle()), 1);
        }
        if (rival) {
            constraint.add(featureAt(*rival), -1);
        }
        return constraint;
    }

private:
    const VirtualSamples& samples_;
    const SlotKernel& kernel_;
    HeadSvm machine_{{}};
};

class Heads : public svm::Examples {
public:
    Heads(const VirtualSamples& samples, const SlotKernel& kernel) : samples_(samples), kernel_(kernel) {}

    [[nodiscard]] std::size_t count() const override { return samples_.count(); }
    [[nodiscard]] std::size_t transformations(std::size_t sample) const override {
        return samples_.transformations(sample);
    }
    [[nodiscard]] bool isPositive(std::size_t sample) const override { return samples_.isCat(sample); }
    [[nodiscard]] svm::Feature featureOf(std::size_t sample, std::size_t transformation) const override {
        const auto [picture, label] = samples_.make(sample, transformation);
        return kernel_.featureOf(picture, label.head);
    }

private:
    const VirtualSamples& samples_;
    const SlotKernel& kernel_;
};

// What `read` makes of a few random transformations of each cat.
template <typename Result, typename Read>
std::vector<Result> readCats(const VirtualSamples& samples, std::size_t each, Seed seed, const Read& read) {
    std::vector<std::vector<Result>> results(samples.count());
    parallelFor(results.size(), [&](std::size_t sample) {
        Random random(seed / sample);
        const std::size_t all = samples.isCat(sample) ? samples.transformations(sample) : 0;
        for (std::size_t i = 0; i < std::min(each, all); ++i) {
            read(samples.make(sample, random.below(all)), random, results[sample]);
        }
    });
    return joined(std::move(results));
}

// The clusters start as ranges of tilt, which is what they mostly have to tell apart.
SlotKernel kernelFor(const VirtualSamples& samples, int slots, Seed seed) {
    using Tilted = std::pair<double, Descriptor>;
    std::vector<Tilted> heads = readCats<Tilted>(samples, 2, seed, [](const auto& cat, Random&, auto& out) {
        out.emplace_back(cat.label.tilt.value_or(0), descriptorOf(cat.picture, cat.label.head));
    });
    std::ranges::sort(heads);
    std::vector<Descriptor> descriptors(heads.size());
    std::ranges::transform(heads, descriptors.begin(), &Tilted::second);
    return {descriptors, slots};
}

std::optional<svm::Weights> tiltWeights(const VirtualSamples& samples, const SlotKernel& kernel, Seed seed) {
    constexpr float kDegreesPerUnit = 30;
    using Case = svm::RegressionProblem::Case;
    std::vector<Case> cases = readCats<Case>(samples, 6, seed, [&](const auto& cat, Random& random, auto& out) {
        if (cat.label.tilt) {
            // The best output is up to half a step from the true head.
            const auto& [centre, radius] = cat.label.head;
            const Circle head{{centre.x + random.within(0.1 * radius), centre.y + random.within(0.1 * radius)},
                              radius * random.logBetween(0.93, 1.07)};
            out.push_back({kernel.featureOf(cat.picture, head), *cat.label.tilt / kDegreesPerUnit});
        }
    });
    if (cases.empty()) {
        return std::nullopt;
    }
    const double cost = 0.3 * static_cast<double>(cases.size());
    svm::RegressionProblem problem(std::move(cases), 1 / kDegreesPerUnit);
    return kDegreesPerUnit * svm::solve(problem, {SlotKernel::kFeatures, kernel.slots(), cost, 0.02, 20}).weights;
}

} // namespace

SvmLevel trainSvmLevel(std::span<const Subject> cats, std::span<const Subject> falseHeads, const SvmRecipe& recipe,
                       Seed seed, const Journal& journal) {
    SvmLevel level;
    if (journal.resume(level)) {
        return level;
    }
    journal.note("making the views", 0);
    const VirtualSamples samples(cats, falseHeads.first(std::min<std::size_t>(falseHeads.size(), recipe.falseHeads)),
                                 recipe, seed / Branch::Samples);
    const SlotKernel kernel = kernelFor(samples, recipe.slots, seed / Branch::Clusters);
    const Heads heads(samples, kernel);
    std::unique_ptr<svm::Problem> problem;
    if (recipe.loss == SvmLoss::Structured) {
        problem = std::make_unique<DetectionProblem>(samples, kernel);
    } else if (recipe.loss == SvmLoss::Binary) {
        problem = std::make_unique<svm::BinaryProblem>(heads);
    } else {
        problem = std::make_unique<svm::RankProblem>(heads);
    }
    const svm::Solution solution =
        svm::solve(*problem, {SlotKernel::kFeatures, kernel.slots(), recipe.cost, recipe.gap, recipe.passes},
                   [&](const svm::Solution& now) {
                       journal.note(cv::format("pass %d; objective %.1f, duality gap %.1f%%; %zu constraints in use",
                                               now.passes, now.primal, 100 * now.gap(), now.constraints),
                                    std::min(1.0, std::log(std::max(now.gap(), recipe.gap)) / std::log(recipe.gap)));
                   });
    if (solution.gap() > recipe.gap) {
        journal.note(cv::format("stopped before the gap was %g%%; raise passes to reach it", 100 * recipe.gap), 1);
    }
    level = kernel.levelOf(solution.weights, tiltWeights(samples, kernel, seed / Branch::Tilts));
    journal.record(level);
    return level;
}

} // namespace fctf
