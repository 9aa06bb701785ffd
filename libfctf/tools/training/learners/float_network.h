#pragma once

#include <vector>

#include "patch_network.h"
#include "random.h"

namespace fctf {

/// One layer's numbers in floating point: its weights and biases, or their gradients or momenta.
struct LayerValues {
    /// For each input of a window in turn, a weight for each output.
    std::vector<float> weights;
    std::vector<float> biases;

    static auto fields(auto& self) { return std::tie(self.weights, self.biases); }
    LayerValues& operator+=(const LayerValues& other);
};
using Parameters = std::vector<LayerValues>;

Parameters zerosFor(std::span<const Convolution> layers);
/// Weights that keep the activations' size from layer to layer.
Parameters randomFor(std::span<const Convolution> layers, Random& random);

/// Rounds each output's weights to 8 bits.
std::vector<Layer> quantised(std::span<const Convolution> layers, const Parameters& parameters);

/// `matrix`, whose rows have `columns` values, with its rows and columns exchanged.
std::vector<float> transposed(std::span<const float> matrix, std::size_t columns);

/// The network as training sees it: a few patches go forward, and their gradients come back.
class Backpropagation {
public:
    /// Few enough for their activations to stay in the cache.
    static constexpr int kPatches = 4;

    /// The parameters, and each layer's weights transposed.
    struct Weights {
        explicit Weights(const Parameters& values);

        const Parameters& parameters;
        std::vector<std::vector<float>> transposes;
    };

    explicit Backpropagation(std::span<const Convolution> layers);

    void setPatch(int index, std::span<const std::int16_t> patch);
    std::array<NetworkOutputs, kPatches> forward(const Weights& weights);
    /// Adds to `gradients`, given the loss's derivatives by the outputs of the last forward().
    void backward(const Weights& weights, const std::array<NetworkOutputs, kPatches>& derivatives,
                  Parameters& gradients);

private:
    struct Step {
        Convolution convolution;
        std::vector<int> starts;
        std::vector<int> terms;
        /// Where each window's outputs lie, and each input's weights.
        std::vector<int> outputRows;
        std::vector<int> weightRows;
        std::vector<int> eachOutput;
    };

    static void passBack(const Step& step, const float* transpose, const float* byOutput, float* byInput);

    std::vector<Step> steps_;
    /// The patches, then each layer's outputs; and the loss's derivatives by them.
    std::vector<std::vector<float>> maps_;
    std::vector<std::vector<float>> derivatives_;
};

/// Muon (Jordan et al.) for the inner layers' weights: their momentum is made orthogonal, so that rare directions
/// are learnt as fast as common ones. That takes the place of batch normalisation. Adam for the rest.
struct Optimiser {
    Parameters momenta;
    Parameters variances;
    std::int64_t steps = 0;

    explicit Optimiser(std::span<const Convolution> layers) : momenta(zerosFor(layers)), variances(momenta) {}

    static auto fields(auto& self) { return std::tie(self.momenta, self.variances, self.steps); }

    /// Moves each weight by about a fifth of `rate`, and shrinks it by `rate` times `decay`.
    void step(const Parameters& gradients, double rate, double decay, Parameters& parameters);
};

} // namespace fctf
