#include "learners/float_network.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <opencv2/core.hpp>

#include "parallel.h"
#include "patch_network.h"

namespace fctf {

LayerValues& LayerValues::operator+=(const LayerValues& other) {
    std::ranges::transform(weights, other.weights, weights.begin(), std::plus());
    std::ranges::transform(biases, other.biases, biases.begin(), std::plus());
    return *this;
}

Parameters zerosFor(std::span<const Convolution> layers) {
    Parameters zeros;
    for (const Convolution& layer : layers) {
        const std::size_t outputs = layer.shape.outputs;
        zeros.push_back({std::vector<float>(outputs * layer.depth()), std::vector<float>(outputs)});
    }
    return zeros;
}

Parameters randomFor(std::span<const Convolution> layers, Random& random) {
    Parameters parameters = zerosFor(layers);
    for (std::size_t i = 0; i + 1 < layers.size(); ++i) {
        for (float& weight : parameters[i].weights) {
            weight = static_cast<float>(random.normal(std::sqrt(2.0 / layers[i].depth())));
        }
    }
    return parameters;
}

std::vector<float> transposed(std::span<const float> matrix, std::size_t columns) {
    std::vector<float> result(matrix.size());
    const auto rows = static_cast<int>(matrix.size() / columns);
    cv::transpose(cv::Mat(rows, static_cast<int>(columns), CV_32F, const_cast<float*>(matrix.data())),
                  cv::Mat(result).reshape(1, static_cast<int>(columns)));
    return result;
}

std::vector<Layer> quantised(std::span<const Convolution> layers, const Parameters& parameters) {
    std::vector<Layer> result;
    for (const auto& [weights, biases] : parameters) {
        const Convolution& convolution = layers[result.size()];
        Layer& layer = result.emplace_back(Layer{.shape = convolution.shape, .biases = biases});
        const std::vector<float> byOutput = transposed(weights, biases.size());
        for (std::size_t output = 0; output < biases.size(); ++output) {
            const auto own = std::span(byOutput).subspan(output * convolution.depth(), convolution.depth());
            const auto [lowest, highest] = std::ranges::minmax(own);
            const float scale = layer.scales.emplace_back(std::max({-lowest, highest, 1e-12F}) / 127);
            for (const float weight : own) {
                layer.weights.push_back(static_cast<std::int8_t>(std::lround(weight / scale)));
            }
        }
    }
    return result;
}

Backpropagation::Weights::Weights(const Parameters& values) : parameters(values) {
    for (const auto& [weights, biases] : values) {
        transposes.push_back(transposed(weights, biases.size()));
    }
}

Backpropagation::Backpropagation(std::span<const Convolution> layers) {
    maps_.emplace_back(kPatches * layers.front().inputSize());
    for (const Convolution& layer : layers) {
        const int outputs = layer.shape.outputs;
        steps_.push_back({layer, layer.windowStarts(kPatches), layer.inputOffsets(1),
                          offsetsBy(outputs, kPatches * layer.outputSide * layer.outputSide),
                          offsetsBy(outputs, layer.depth()), offsetsBy(1, outputs)});
        maps_.emplace_back(kPatches * layer.outputSize());
    }
    derivatives_ = maps_;
}

void Backpropagation::setPatch(int index, std::span<const std::int16_t> patch) {
    std::ranges::transform(patch, &maps_.front()[index * patch.size()],
                           [](std::int16_t input) { return static_cast<float>(input) / kUnit; });
}

std::array<NetworkOutputs, Backpropagation::kPatches> Backpropagation::forward(const Weights& weights) {
    for (std::size_t i = 0; i < steps_.size(); ++i) {
        const Step& step = steps_[i];
        const LayerValues& layer = weights.parameters[i];
        const int outputs = step.convolution.shape.outputs;
        std::vector<float>& map = maps_[i + 1];
        for (const int row : step.outputRows) {
            std::ranges::copy(layer.biases, &map[row]);
        }
        multiplyAdd({maps_[i].data(), step.starts, step.terms}, layer.weights.data(), outputs, outputs, map.data(),
                    step.outputRows);
        if (i + 1 < steps_.size()) {
            for (float& value : map) {
                value = std::min(std::max(0.0F, value), float{kMaxActivation});
            }
        }
    }
    std::array<NetworkOutputs, kPatches> outputs{};
    for (int patch = 0; patch < kPatches; ++patch) {
        std::copy_n(&maps_.back()[steps_.back().outputRows[patch]], kNetworkOutputs, outputs[patch].begin());
    }
    return outputs;
}

// Neighbouring windows overlap, so each is taken in parts that are no wider than the stride.
void Backpropagation::passBack(const Step& step, const float* transpose, const float* byOutput, float* byInput) {
    const Convolution& layer = step.convolution;
    const int kernel = layer.shape.kernel;
    for (int y = 0; y < kernel; ++y) {
        for (int x = 0; x < kernel; x += layer.shape.stride) {
            const int first = (y * kernel + x) * layer.inputs;
            multiplyAdd({byOutput, step.outputRows, step.eachOutput}, transpose + first, layer.depth(),
                        std::min<int>(layer.shape.stride, kernel - x) * layer.inputs, byInput + step.terms[first],
                        step.starts);
        }
    }
}

void Backpropagation::backward(const Weights& weights, const std::array<NetworkOutputs, kPatches>& derivatives,
                               Parameters& gradients) {
    for (int patch = 0; patch < kPatches; ++patch) {
        std::ranges::transform(derivatives[patch], &derivatives_.back()[steps_.back().outputRows[patch]],
                               [](double derivative) { return static_cast<float>(derivative); });
    }
    for (std::size_t i = steps_.size(); i-- > 0;) {
        const Step& step = steps_[i];
        const int outputs = step.convolution.shape.outputs;
        const float* byOutput = derivatives_[i + 1].data();
        multiplyAdd({maps_[i].data(), step.terms, step.starts}, byOutput, outputs, outputs, gradients[i].weights.data(),
                    step.weightRows);
        // A bias is the weight of an input that is always 1.
        constexpr float kOne = 1;
        const std::vector<int> zeros(step.starts.size());
        multiplyAdd({&kOne, std::span(zeros).first(1), zeros}, byOutput, outputs, outputs, gradients[i].biases.data(),
                    zeros);
        if (i > 0) {
            std::vector<float>& byInput = derivatives_[i];
            std::ranges::fill(byInput, 0);
            passBack(step, weights.transposes[i].data(), byOutput, byInput.data());
            std::ranges::transform(byInput, maps_[i], byInput.begin(), [](float derivative, float activation) {
                const float unlessCut = activation > 0 ? derivative : 0;
                return activation < kMaxActivation ? unlessCut : 0;
            });
        }
    }
}

namespace {

constexpr float kMomentum = 0.9F;
constexpr float kVarianceMemory = 0.99F;
constexpr double kStepShare = 0.2;
// Keeps a dead unit's values, and their squares, from decaying into slow denormal numbers.
constexpr float kTiny = 1e-12F;

using Values = std::vector<float>;

// Adds `left` times `right` to `out`, where `right` and `out` have `columns` columns.
void addProduct(const Windows<float>& left, const Values& right, int columns, Values& out) {
    multiplyAdd(left, right.data(), columns, columns, out.data(),
                offsetsBy(columns, static_cast<int>(left.rows.size())));
}

// Newton-Schulz steps, x := x (a + b x'x + c (x'x)^2), which bring every singular value near 1.
Values orthogonalised(Values x, int columns) {
    const std::vector<int> down = offsetsBy(columns, static_cast<int>(x.size()) / columns);
    const std::vector<int> across = offsetsBy(1, columns);
    const std::vector<int> downSquare = offsetsBy(columns, columns);
    const auto scale =
        static_cast<float>(1 / (std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0)) + 1e-12));
    for (float& value : x) {
        value *= scale;
    }
    for (int iteration = 0; iteration < 5; ++iteration) {
        Values gram(static_cast<std::size_t>(columns) * columns);
        Values factor(gram.size());
        addProduct({x.data(), across, down}, x, columns, gram);
        addProduct({gram.data(), downSquare, across}, gram, columns, factor);
        for (std::size_t i = 0; i < factor.size(); ++i) {
            factor[i] = 2.0315F * factor[i] - 4.775F * gram[i];
        }
        for (int i = 0; i < columns; ++i) {
            factor[downSquare[i] + i] += 3.4445F;
        }
        Values next(x.size());
        addProduct({x.data(), down, across}, factor, columns, next);
        x = std::move(next);
    }
    return x;
}

Values muonStep(const Values& gradients, int outputs, Values& momenta) {
    Values ahead(gradients.size());
    for (std::size_t i = 0; i < ahead.size(); ++i) {
        momenta[i] = kMomentum * momenta[i] + gradients[i] + kTiny;
        ahead[i] = kMomentum * momenta[i] + gradients[i];
    }
    Values step = orthogonalised(std::move(ahead), outputs);
    const auto size =
        static_cast<float>(kStepShare * std::sqrt(std::max(static_cast<int>(step.size()) / outputs, outputs)));
    for (float& value : step) {
        value *= size;
    }
    return step;
}

Values adamStep(const Values& gradients, std::int64_t steps, Values& momenta, Values& variances) {
    const auto correction =
        static_cast<float>(std::sqrt(1 - std::pow(kVarianceMemory, steps)) / (1 - std::pow(kMomentum, steps)));
    Values step(gradients.size());
    for (std::size_t i = 0; i < step.size(); ++i) {
        momenta[i] = kMomentum * momenta[i] + (1 - kMomentum) * gradients[i] + kTiny;
        variances[i] = kVarianceMemory * variances[i] + (1 - kVarianceMemory) * gradients[i] * gradients[i] + kTiny;
        step[i] = correction * momenta[i] / std::sqrt(variances[i]);
    }
    return step;
}

void descend(const Values& step, double rate, double decay, Values& values) {
    const auto kept = static_cast<float>(1 - rate * decay);
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = kept * values[i] - static_cast<float>(rate) * step[i];
    }
}

} // namespace

void Optimiser::step(const Parameters& gradients, double rate, double decay, Parameters& parameters) {
    ++steps;
    parallelFor(parameters.size(), [&](std::size_t fromLast) {
        const std::size_t i = parameters.size() - 1 - fromLast;
        const bool inner = i > 0 && fromLast > 0;
        const auto outputs = static_cast<int>(parameters[i].biases.size());
        descend(inner ? muonStep(gradients[i].weights, outputs, momenta[i].weights)
                      : adamStep(gradients[i].weights, steps, momenta[i].weights, variances[i].weights),
                rate, decay, parameters[i].weights);
        descend(adamStep(gradients[i].biases, steps, momenta[i].biases, variances[i].biases), rate, 0,
                parameters[i].biases);
    });
}

} // namespace fctf
