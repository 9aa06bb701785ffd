#pragma once

#include <span>
#include <vector>

#include "learners/splits.h"
#include "random.h"

namespace fctf {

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

} // namespace fctf
