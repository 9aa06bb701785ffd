#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "ferns.h"
#include "learners/samples.h"
#include "random.h"

namespace fctf {

/// A fern whose features are columns of a ResponseTable.
using TableFern = Fern<std::uint32_t>;

/// Chooses `depth` tests among the columns `candidates`, each the one that best parts the classes given those
/// before it. `rows` are samples of equal weight, the first half of them positive. The leaves are left at 0.
TableFern chooseTests(const ResponseTable& table, std::span<const std::uint32_t> candidates,
                      std::span<const std::uint32_t> rows, int depth);

/// The logistic loss's weights are bounded, so that a wrong label cannot take over. AdaBoost's are exponential.
enum class Weighting { Logistic, Exponential };

/// The weight of a sample whose score is `margin` nats on the side of its own class.
double weightOf(Weighting weighting, double margin);

struct BoostingRecipe {
    int ferns = 0;
    /// Tests in a fern; 1 is the paper's stump.
    int depth = kFernTests;
    /// Ferns learnt from one draw of samples and features.
    int block = 0;
    /// Early ferns change the weights most, so blocks may start smaller and grow.
    int firstBlock = kFernsPerStage;
    /// Features drawn for a block.
    int features = 0;
    /// Features, and samples, drawn from the block's to choose one fern.
    int candidates = 0;
    int draws = 0;
    double shrinkage = 0;
    Weighting weighting = Weighting::Logistic;

    /// The size of the block that follows `learnt` ferns.
    [[nodiscard]] int blockAfter(int learnt) const;
    [[nodiscard]] int stages() const;
};

/// Learns one block of ferns. Each class is given half the weight, however rare the positives are.
std::vector<TableFern> boost(std::span<const Sample> positives, std::span<const Sample> negatives,
                             const BoostingRecipe& recipe, int ferns, Seed seed);

/// Groups ferns into stages that reject nothing, and gives them the features that their columns stand for.
/// The last stage is filled up with ferns that add nothing.
template <typename Feature>
Cascade<Feature> stagesOf(std::span<const TableFern> ferns, const std::vector<Feature>& features) {
    Cascade<Feature> stages((ferns.size() + kFernsPerStage - 1) / kFernsPerStage);
    for (Fern<Feature>& fern : stages.back().ferns) {
        fern.thresholds.fill(kUnusedTest);
    }
    for (std::size_t i = 0; i < ferns.size(); ++i) {
        Fern<Feature>& fern = stages[i / kFernsPerStage].ferns[i % kFernsPerStage];
        fern.thresholds = ferns[i].thresholds;
        fern.leaves = ferns[i].leaves;
        for (int test = 0; test < kFernTests; ++test) {
            fern.features[test] = features[ferns[i].features[test]];
        }
    }
    return stages;
}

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
