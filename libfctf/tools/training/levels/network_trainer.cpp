#include "levels/network_trainer.h"

#include <algorithm>

#include <tbb/enumerable_thread_specific.h>

#include "learners/float_network.h"
#include "learners/samples.h"
#include "parallel.h"
#include "patch_network.h"
#include "sigmoid.h"
#include "views/views.h"

namespace fctf {
namespace {

constexpr double kPoseWeight = 0.2;
constexpr double kHuberWidth = 0.1;

} // namespace

NetworkOutputs Example::derivatives(const NetworkOutputs& outputs) const {
    NetworkOutputs derivatives{isCat ? -error(outputs) : error(outputs)};
    for (int i = kShiftX; isCat && i < (hasTilt ? kNetworkOutputs : kTilt); ++i) {
        derivatives[i] = kPoseWeight * std::clamp((outputs[i] - target[i]) / kHuberWidth, -1.0, 1.0);
    }
    return derivatives;
}

// Never quite 0, or the derivatives that follow from it would be slow denormal numbers.
double Example::error(const NetworkOutputs& outputs) const {
    return sigmoid(std::max(isCat ? -outputs[kLogOdds] : outputs[kLogOdds], -15.0));
}

Example drawExample(const Subject& subject, bool isCat, double tilt, int side, Random& random, std::int16_t* patch) {
    const View view = viewOfHead(subject, {.tilt = tilt, .largestRadius = 32, .hidden = 0.2}, random);
    const auto& [centre, radius] = view.subject.head;
    // The first look at a head is rough, and the second is nearly right.
    const double spread = random.chance(0.5) ? 0.16 : 0.07;
    const Circle shown{{centre.x + random.normal(spread * radius), centre.y + random.normal(spread * radius)},
                       radius * std::exp(random.normal(spread))};
    const double stretch = std::exp(random.normal(0.06));
    const Grid grid{patchGrid({shown.centre, shown.radius * stretch}, side).x,
                    patchGrid({shown.centre, shown.radius / stretch}, side).y};
    thread_local Pyramid pyramid;
    pyramid.build(view.scene.view());
    readPatch(pyramid, grid, side, false, patch);
    return {{0, (centre.x - shown.centre.x) / (shown.radius * stretch),
             (centre.y - shown.centre.y) / (shown.radius / stretch), std::log(radius / shown.radius),
             view.subject.tilt.value_or(0) / kTiltUnit},
            isCat,
            view.subject.tilt.has_value()};
}

namespace {

enum class Branch { Start, Draws, Views, SetAside };

// A batch's gradient is summed in fixed shards, so that the number of threads does not change it.
constexpr std::size_t kShards = 8;
constexpr std::size_t kShardSize = kNetworkBatch / kShards;
constexpr int kStepsPerRound = 50;
constexpr int kStepsPerReport = 5 * kStepsPerRound;
constexpr double kWarmUpSteps = 60;

/// The subjects of one class. Those that the network has lately got wrong are drawn more often.
struct Pool {
    std::span<const Subject> subjects;
    /// The weight of a subject that is never got wrong, where one that always is weighs 1 more.
    double baseWeight = 0;
    std::vector<double> errors = std::vector<double>(subjects.size(), 0.2);

    [[nodiscard]] std::vector<std::uint32_t> draw(std::size_t count, Random& random) const {
        std::vector<double> weights(errors.size());
        std::ranges::transform(errors, weights.begin(), [&](double error) { return baseWeight + error; });
        return drawByWeight(weights, static_cast<int>(count), random);
    }
};

struct Draw {
    bool isCat = false;
    std::uint32_t subject = 0;
    double error = 0;
};

class NetworkTrainer {
public:
    NetworkTrainer(std::span<const Subject> cats, std::span<const Subject> falseHeads, const NetworkRecipe& recipe,
                   Parameters start, Seed seed)
        : recipe_(recipe), seed_(seed),
          layers_(convolutionsOf(recipe.layers)), cats_{cats, 0.3}, others_{falseHeads, 0.01},
          parameters_(std::move(start)), optimiser_(layers_), workers_(layers_) {}

    Parameters learn(const Journal& journal) {
        journal.resume(parameters_, optimiser_, cats_.errors, others_.errors);
        while (learnt() < recipe_.steps) {
            const double error = learnRound(std::min(kStepsPerRound, recipe_.steps - learnt()));
            if (learnt() % kStepsPerReport == 0 || learnt() == recipe_.steps) {
                journal.record(parameters_, optimiser_, cats_.errors, others_.errors);
                journal.note(cv::format("%d of %d steps; %.1f%% wrong on the hardest views", learnt(), recipe_.steps,
                                        100 * error),
                             static_cast<double>(learnt()) / recipe_.steps);
            }
        }
        return parameters_;
    }

private:
    /// Returns the mean error on the views drawn.
    double learnRound(int steps) {
        std::vector<Draw> draws = drawFor(steps);
        for (std::size_t first = 0; first < draws.size(); first += kNetworkBatch) {
            const auto done = static_cast<double>(learnt());
            const double rate = recipe_.rate * std::min((done + 1) / kWarmUpSteps, 1 - done / recipe_.steps);
            optimiser_.step(gradientsOf(std::span(draws).subspan(first, kNetworkBatch)), rate, recipe_.decay,
                            parameters_);
        }
        double sum = 0;
        for (const Draw& draw : draws) {
            double& error = (draw.isCat ? cats_ : others_).errors[draw.subject];
            error = std::lerp(error, draw.error, 0.6);
            sum += draw.error;
        }
        return sum / static_cast<double>(draws.size());
    }

    [[nodiscard]] int learnt() const { return static_cast<int>(optimiser_.steps); }

    [[nodiscard]] std::vector<Draw> drawFor(int steps) const {
        Random random(seed_ / Branch::Draws / learnt());
        const std::size_t count = steps * kNetworkBatch;
        std::vector<Draw> draws;
        for (const std::uint32_t cat : cats_.draw(others_.subjects.empty() ? count : count * 3 / 8, random)) {
            draws.push_back({true, cat});
        }
        if (draws.size() < count) {
            for (const std::uint32_t other : others_.draw(count - draws.size(), random)) {
                draws.push_back({false, other});
            }
        }
        random.keep(draws, count);
        return draws;
    }

    void learnFrom(std::span<Draw> draws, const Backpropagation::Weights& weights, Random& random,
                   Parameters& gradients) {
        Backpropagation& network = workers_.local();
        std::vector<std::int16_t> patch(layers_.front().inputSize());
        std::array<Example, Backpropagation::kPatches> examples;
        for (int i = 0; i < Backpropagation::kPatches; ++i) {
            examples[i] = drawExample((draws[i].isCat ? cats_ : others_).subjects[draws[i].subject], draws[i].isCat,
                                      recipe_.tilt, layers_.front().inputSide, random, patch.data());
            network.setPatch(i, patch);
        }
        std::array outputs = network.forward(weights);
        for (int i = 0; i < Backpropagation::kPatches; ++i) {
            draws[i].error = examples[i].error(outputs[i]);
            outputs[i] = examples[i].derivatives(outputs[i]);
        }
        network.backward(weights, outputs, gradients);
    }

    Parameters gradientsOf(std::span<Draw> batch) {
        const Backpropagation::Weights weights(parameters_);
        std::vector<Parameters> shards(kShards);
        parallelFor(kShards, [&](std::size_t shard) {
            Random random(seed_ / Branch::Views / learnt() / shard);
            shards[shard] = zerosFor(layers_);
            for (std::size_t i = 0; i < kShardSize; i += Backpropagation::kPatches) {
                learnFrom(batch.subspan(shard * kShardSize + i), weights, random, shards[shard]);
            }
        });
        for (const Parameters& shard : std::span(shards).subspan(1)) {
            for (std::size_t layer = 0; layer < shard.size(); ++layer) {
                shards[0][layer] += shard[layer];
            }
        }
        return std::move(shards[0]);
    }

    const NetworkRecipe& recipe_;
    Seed seed_;
    std::vector<Convolution> layers_;
    Pool cats_;
    Pool others_;
    Parameters parameters_;
    Optimiser optimiser_;
    tbb::enumerable_thread_specific<Backpropagation> workers_;
};

// The score that misses the recipe's share of the views of cats that the network has not learnt from.
float boundFor(const Network& network, std::span<const Subject> unseen, const NetworkRecipe& recipe, Seed seed) {
    // With few cats to go by, none that is more likely than this is rejected.
    constexpr double kHighestBound = -1;
    const int side = convolutionsOf(recipe.layers).front().inputSide;
    std::vector<double> scores(std::max<std::size_t>(8 * unseen.size(), 1000));
    parallelFor(scores.size(), [&](std::size_t i) {
        Random random(seed / i);
        std::vector<std::int16_t> patch(static_cast<std::size_t>(side) * side);
        drawExample(unseen[i % unseen.size()], true, recipe.tilt, side, random, patch.data());
        scores[i] = network.run(patch)[kLogOdds];
    });
    std::ranges::sort(scores);
    const auto missed = static_cast<std::size_t>(recipe.rejectionLoss * static_cast<double>(scores.size()));
    return static_cast<float>(std::min(scores[missed], kHighestBound));
}

} // namespace

NetworkLevel trainNetworkLevel(const Split& data, std::span<const Subject> falseHeads, const NetworkRecipe& recipe,
                               Seed seed, const Journal& journal) {
    const std::vector<Subject>& cats = data.learning.cats;
    const std::vector<Convolution> layers = convolutionsOf(recipe.layers);
    Random random(seed / Branch::Start);
    const Parameters parameters =
        NetworkTrainer(cats, falseHeads, recipe, randomFor(layers, random), seed).learn(journal);
    const bool knowsTilt = std::ranges::any_of(cats, [](const Subject& cat) { return cat.label.tilt.has_value(); });
    NetworkLevel level{quantised(layers, parameters), static_cast<std::uint8_t>(knowsTilt)};
    level.bound = boundFor(Network(level), data.setAside.cats, recipe, seed / Branch::SetAside);
    return level;
}

} // namespace fctf
