#include "learners/booster.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "buffer.h"
#include "learners/samples.h"
#include "parallel.h"
#include "sigmoid.h"

namespace fctf {
namespace {

constexpr int kLevels = kUnusedTest + 1;

struct Split {
    float loss = 0;
    std::uint8_t threshold = 0;
};

// The loss is Schapire and Singer's Z: the sum over the leaves of sqrt(positives * negatives).
// `groups` holds each sample's leaf so far and its class, as the start of their histogram.
Split bestSplit(const std::uint8_t* responses, const std::vector<std::uint16_t>& groups, int leaves) {
    std::array<int, std::size_t{kFernLeaves} * kLevels> counts; // NOLINT(*-member-init): only a part is used
    std::fill_n(counts.begin(), 2 * leaves * kLevels, 0);
    for (std::size_t i = 0; i < groups.size(); ++i) {
        ++counts[groups[i] + responses[i]];
    }
    std::array<float, kLevels> losses{};
    for (std::ptrdiff_t leaf = 0; leaf < leaves; ++leaf) {
        int* positives = &counts[2 * leaf * kLevels];
        int* negatives = positives + kLevels;
        for (int level = 1; level < kLevels; ++level) {
            positives[level] += positives[level - 1];
            negatives[level] += negatives[level - 1];
        }
        // Adding 1 keeps a tiny pure leaf from looking free.
        const auto z = [](int a, int b) { return std::sqrt(static_cast<float>(a + 1) * static_cast<float>(b + 1)); };
        for (int level = 0; level < kLevels; ++level) {
            losses[level] += z(positives[level], negatives[level]) +
                             z(positives[kLevels - 1] - positives[level], negatives[kLevels - 1] - negatives[level]);
        }
    }
    // Where a run of thresholds is as good, the middle one leaves the widest margin.
    auto* const best = std::ranges::min_element(losses);
    auto* const worse = std::find_if(best, losses.end(), [&](float loss) { return loss != *best; });
    return {*best, static_cast<std::uint8_t>(best - losses.begin() + (worse - best - 1) / 2)};
}

} // namespace

TableFern chooseTests(const ResponseTable& table, std::span<const std::uint32_t> candidates,
                      std::span<const std::uint32_t> rows, int depth) {
    const std::size_t count = rows.size();
    thread_local Buffer<std::uint8_t> scratch;
    std::uint8_t* gathered = scratch.reserve(static_cast<std::ptrdiff_t>(candidates.size() * count));
    std::vector<std::uint16_t> groups(count, 0);
    std::fill(groups.begin() + std::ssize(groups) / 2, groups.end(), kLevels);

    TableFern fern;
    fern.thresholds.fill(kUnusedTest);
    std::vector<Split> splits(candidates.size());
    for (int test = 0; test < depth; ++test) {
        parallelFor(candidates.size(), [&](std::size_t candidate) {
            std::uint8_t* responses = gathered + candidate * count;
            if (test == 0) {
                const std::uint8_t* column = table[candidates[candidate]].data();
                std::ranges::transform(rows, responses, [column](std::uint32_t row) { return column[row]; });
            }
            splits[candidate] = bestSplit(responses, groups, 1 << test);
        });
        const std::size_t best = std::ranges::min_element(splits, {}, &Split::loss) - splits.begin();
        fern.features[test] = candidates[best];
        fern.thresholds[test] = splits[best].threshold;
        for (std::size_t i = 0; i < count; ++i) {
            groups[i] += gathered[best * count + i] > splits[best].threshold ? 2 * kLevels << test : 0;
        }
    }
    return fern;
}

namespace {

// The share of a class's weight that every leaf is taken to hold, which tames those that hold little else.
constexpr double kSmoothing = 5e-4;

/// The samples of one class, which are the rows of the table from `firstRow` on.
class ClassWeights {
public:
    ClassWeights(std::span<const Sample> samples, std::uint32_t firstRow, int sign, Weighting weighting)
        : samples_(samples), firstRow_(firstRow), sign_(sign), offset_(weighting == Weighting::Logistic ? 1 : 0),
          weights_(samples.size()), leaves_(samples.size()) {
        for (const Sample& sample : samples) {
            odds_.push_back(std::exp(std::clamp(sign * sample.margin, -50.0, 50.0)));
        }
        reweigh();
    }

    void draw(int count, Random& random, std::vector<std::uint32_t>& rows) const {
        for (const std::uint32_t index : drawByWeight(weights_, count, random)) {
            rows.push_back(firstRow_ + index);
        }
    }

    /// The share of the class's weight that falls in each leaf.
    std::array<double, kFernLeaves> sort(const TableFern& fern, const ResponseTable& table) {
        std::array<const std::uint8_t*, kFernTests> columns{};
        std::ranges::transform(fern.features, columns.begin(),
                               [&](std::uint32_t column) { return &table[column][firstRow_]; });
        std::array<double, kFernLeaves> shares{};
        for (std::size_t i = 0; i < leaves_.size(); ++i) {
            leaves_[i] = fern.leafIndex([&](int test) { return columns[test][i]; });
            shares[leaves_[i]] += weights_[i];
        }
        const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
        std::ranges::transform(shares, shares.begin(), [&](double share) { return share / total; });
        return shares;
    }

    /// Adds the fern that was last sorted by.
    void add(const TableFern& fern) {
        std::array<double, kFernLeaves> factors{};
        std::ranges::transform(fern.leaves, factors.begin(),
                               [&](int leaf) { return std::exp(static_cast<double>(sign_ * leaf) / kScorePerNat); });
        for (std::size_t i = 0; i < odds_.size(); ++i) {
            odds_[i] *= factors[leaves_[i]];
        }
        reweigh();
    }

private:
    void reweigh() {
        for (std::size_t i = 0; i < odds_.size(); ++i) {
            weights_[i] = samples_[i].importance / (offset_ + odds_[i]);
        }
    }

    std::span<const Sample> samples_;
    std::uint32_t firstRow_;
    int sign_;
    double offset_;
    /// Of each sample's own class.
    std::vector<double> odds_;
    std::vector<double> weights_;
    std::vector<int> leaves_;
};

} // namespace

int BoostingRecipe::blockAfter(int learnt) const {
    const int half = learnt / 2 / kFernsPerStage * kFernsPerStage;
    return std::min({std::max(half, firstBlock), block, ferns - learnt});
}

int BoostingRecipe::stages() const {
    int count = 0;
    for (int learnt = 0; learnt < ferns; learnt += blockAfter(learnt)) {
        count += (blockAfter(learnt) + kFernsPerStage - 1) / kFernsPerStage;
    }
    return count;
}

double weightOf(Weighting weighting, double margin) {
    return weighting == Weighting::Logistic ? sigmoid(-margin) : std::exp(std::clamp(-margin, -50.0, 50.0));
}

std::vector<TableFern> boost(std::span<const Sample> positives, std::span<const Sample> negatives,
                             const BoostingRecipe& recipe, int ferns, Seed seed) {
    const ResponseTable table(positives, negatives);
    ClassWeights cats(positives, 0, 1, recipe.weighting);
    ClassWeights others(negatives, static_cast<std::uint32_t>(positives.size()), -1, recipe.weighting);
    Random random(seed);
    std::vector<TableFern> block;
    while (std::ssize(block) < ferns) {
        std::vector<std::uint32_t> candidates(table.features());
        std::iota(candidates.begin(), candidates.end(), 0);
        random.keep(candidates, recipe.candidates);
        std::vector<std::uint32_t> rows;
        cats.draw(recipe.draws / 2, random, rows);
        others.draw(recipe.draws / 2, random, rows);

        TableFern fern = chooseTests(table, candidates, rows, recipe.depth);
        const auto catShares = cats.sort(fern, table);
        const auto otherShares = others.sort(fern, table);
        for (int leaf = 0; leaf < kFernLeaves; ++leaf) {
            const double logRatio = std::log((catShares[leaf] + kSmoothing) / (otherShares[leaf] + kSmoothing));
            fern.leaves[leaf] = cv::saturate_cast<std::int8_t>(recipe.shrinkage * logRatio * kScorePerNat);
        }
        cats.add(fern);
        others.add(fern);
        block.push_back(fern);
    }
    return block;
}

} // namespace fctf
