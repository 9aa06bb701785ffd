#include <numeric>

#include "calibrator.h"
#include "learners/booster.h"
#include "learners/samples.h"
#include "parallel.h"
#include "sigmoid.h"
#include "support/checks.h"

namespace fctf::test {
namespace {

constexpr BoostingRecipe kRecipe{
    .ferns = 24, .depth = 2, .block = 24, .features = 6, .candidates = 6, .draws = 2000, .shrinkage = 0.5};

// Positives have feature 2 over 40 and feature 4 at most 90; the other features are noise.
std::vector<Sample> samplesOf(bool positive, int count, std::uint64_t seed) {
    Random random(Seed(seed) / positive);
    std::vector<Sample> samples;
    while (std::ssize(samples) < count) {
        std::vector<std::uint8_t> responses(kRecipe.features);
        std::ranges::generate(responses, [&] { return random.below(128); });
        if ((responses[2] > 40 && responses[4] <= 90) == positive) {
            samples.push_back({responses});
        }
    }
    return samples;
}

std::ptrdiff_t accepted(const std::vector<TableFern>& ferns, const std::vector<Sample>& samples) {
    return std::ranges::count_if(samples, [&](const Sample& sample) {
        int score = 0;
        for (const TableFern& fern : ferns) {
            score += fern.leaves[fern.leafIndex([&](int test) { return sample.responses[fern.features[test]]; })];
        }
        return score > 0;
    });
}

TEST(Boosting, TheFirstFernFindsTheRule) {
    const TableFern fern = boost(samplesOf(true, 2000, 1), samplesOf(false, 2000, 1), kRecipe, 1, Seed(1))[0];
    const std::vector tests{std::pair(fern.features[0], fern.thresholds[0]),
                            std::pair(fern.features[1], fern.thresholds[1])};
    EXPECT_THAT(tests, testing::UnorderedElementsAre(testing::Pair(2, 40), testing::Pair(4, 90)));
    EXPECT_EQ(fern.thresholds[2], kUnusedTest);
}

TEST(Boosting, StumpsLearnFromFewPositivesAmongManyNegatives) {
    BoostingRecipe stumps = kRecipe;
    stumps.depth = 1;
    const auto ferns = boost(samplesOf(true, 300, 1), samplesOf(false, 30000, 1), stumps, 24, Seed(1));
    EXPECT_GE(accepted(ferns, samplesOf(true, 1000, 2)), 970);
    EXPECT_LE(accepted(ferns, samplesOf(false, 1000, 2)), 20);
}

TEST(Boosting, SamplesThatAreAlreadyRightCountForLittle) {
    std::vector<Sample> negatives = samplesOf(false, 4000, 1);
    for (Sample& sample : negatives) {
        sample.margin = sample.responses[2] <= 40 ? -20 : 0;
    }
    EXPECT_EQ(boost(samplesOf(true, 2000, 1), negatives, kRecipe, 1, Seed(1))[0].features[0], 4U);
}

TEST(Boosting, BlocksGrowAndEndOnTheLastFern) {
    const BoostingRecipe recipe{.ferns = 104, .block = 24};
    std::vector<int> ends;
    for (int learnt = 0; learnt < recipe.ferns; ends.push_back(learnt)) {
        learnt += recipe.blockAfter(learnt);
    }
    EXPECT_THAT(ends, testing::ElementsAre(8, 16, 24, 32, 48, 72, 96, 104));
}

std::vector<Sample> drawnFromAMillion(int threads) {
    Reservoir reservoir(5000);
    arenaOf(threads).execute([&] {
        parallelFor(1'000'000, [&](std::size_t i) {
            const double weight = i % 1000 == 0 ? 1 : 0.002;
            reservoir.offer(weight, Seed(3) / i, [&] { return Sample{{static_cast<std::uint8_t>(i)}, 1, weight}; });
        });
    });
    return reservoir.take();
}

TEST(WeightingBySampling, KeepsTheHardSamplesAndEstimatesTheRest) {
    const std::vector<Sample> samples = drawnFromAMillion(1);
    ASSERT_EQ(samples.size(), 5000U);
    EXPECT_EQ(std::ranges::count(samples, 1.0, &Sample::margin), 1000);
    const double population = std::accumulate(samples.begin(), samples.end(), 0.0,
                                              [](double sum, const Sample& sample) { return sum + sample.importance; });
    EXPECT_NEAR(population, 1e6, 5e4);
    EXPECT_TRUE(std::ranges::equal(samples, drawnFromAMillion(0), {}, &Sample::responses, &Sample::responses));
}

TEST(WeightingBySampling, DrawsInProportion) {
    Random random(Seed(1) / 0);
    EXPECT_THAT(drawByWeight(std::vector{0.0, 3.0, 0.0, 1.0, 0.0}, 4, random), testing::ElementsAre(1, 1, 1, 3));
}

TEST(Bounds, SpendTheLossAndMoreOfItEarly) {
    std::vector<int> scores(1000);
    std::iota(scores.begin(), scores.end(), 0);
    const RejectionBudget budget(0.3, 7);
    std::vector<std::size_t> left;
    for (std::size_t stage = 0; stage < 7; ++stage) {
        const int bound = budget.boundFor(stage, scores, 1000);
        std::erase_if(scores, [&](int score) { return score < bound; });
        left.push_back(scores.size());
    }
    EXPECT_GT(1000 - left[0], 2 * (left[5] - left[6]));
    EXPECT_NEAR(left[6], 700, 1);
}

TEST(Calibration, RecoversTheTrueProbabilities) {
    const Calibration truth{-2, {{"a", 0.7}, {"b", 0}, {"c", -0.4, 4}}};
    Random random(Seed(1) / 0);
    std::vector<Outcome> outcomes(20000);
    for (Outcome& outcome : outcomes) {
        outcome.candidate.evidence.add("a", random.within(8));
        outcome.candidate.evidence.add("b", random.between(0, 3));
        if (random.chance(0.7)) {
            outcome.candidate.evidence.add("c", random.within(9));
        }
        outcome.isCat = random.chance(sigmoid(truth.logOdds(outcome.candidate)));
    }
    Calibration fitted{0, {{"a"}, {"b"}, {"c", 0, 4}}};
    fitWeights(outcomes, fitted);
    EXPECT_NEAR(fitted.constant, truth.constant, 0.1);
    for (std::size_t i = 0; i < truth.terms.size(); ++i) {
        EXPECT_NEAR(fitted.terms[i].weight, truth.terms[i].weight, 0.05);
    }
}

} // namespace
} // namespace fctf::test
