#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include <fctf/cat.h>

#include "products.h"
#include "pyramid.h"

namespace fctf {

/// A square convolution without padding. One that covers its whole input is a fully connected layer.
struct LayerShape {
    std::uint8_t kernel = 1;
    std::uint8_t stride = 1;
    std::uint16_t outputs = 0;

    bool operator==(const LayerShape&) const = default;
};

/// Hidden layers keep their outputs from 0 to this.
inline constexpr int kMaxActivation = 16;

inline constexpr int kMaxLayers = 16;
inline constexpr int kMaxPatchSide = 128;
inline constexpr int kMaxLayerOutputs = 512;
/// The most inputs to one output. Their sum then fits in 32 bits.
inline constexpr int kMaxDepth = 4096;

/// A layer in its place. Maps are squares, stored row by row, with each pixel's channels side by side.
struct Convolution {
    LayerShape shape;
    int inputSide = 0;
    int inputs = 0;
    int outputSide = 0;

    [[nodiscard]] int depth() const { return shape.kernel * shape.kernel * inputs; }
    [[nodiscard]] int inputSize() const { return inputSide * inputSide * inputs; }
    [[nodiscard]] int outputSize() const { return outputSide * outputSide * shape.outputs; }

    /// Where each window starts, in `maps` input maps that follow each other.
    [[nodiscard]] std::vector<int> windowStarts(int maps) const;
    /// Where every `step`th input of a window lies, from its start.
    [[nodiscard]] std::vector<int> inputOffsets(int step) const;
};

/// Why the layers are past a limit, or cannot be computed in whole vectors; empty if they are sound.
std::string faultOf(std::span<const LayerShape> shapes);

/// Sound layers, on the smallest grey patch that gives the last one an output.
std::vector<Convolution> convolutionsOf(std::span<const LayerShape> shapes);

/// A patch is this many head radii across, so that it shows the neck and what is beside the ears.
inline constexpr double kPatchRadii = 3.5;

/// The network's inputs and activations are whole numbers, with this standing for 1.
inline constexpr int kUnit = 256;

/// The pixels of the patch around a head.
inline Grid patchGrid(const Circle& head, int side) {
    return gridAround(head.centre, kPatchRadii * head.radius / side, side);
}

/// Reads a square of pixels, less the mean of its middle and over that part's contrast.
void readPatch(const Pyramid& pyramid, const Grid& grid, int side, bool mirrored, std::int16_t* patch);

struct Layer {
    LayerShape shape;
    /// For each output in turn, a weight for each input of a window.
    std::vector<std::int8_t> weights{};
    /// An output is its weighted sum times its scale, plus its bias.
    std::vector<float> scales{};
    std::vector<float> biases{};

    static auto fields(auto& self) { return std::tie(self.shape, self.weights, self.scales, self.biases); }
    bool operator==(const Layer&) const = default;
};

/// A small convolutional network that judges one head.
struct NetworkLevel {
    std::vector<Layer> layers;
    /// Whether the training labels had tilts.
    std::uint8_t knowsTilt = 0;
    /// Heads that score under it are rejected.
    float bound = 0;

    [[nodiscard]] std::vector<LayerShape> shapes() const;
    [[nodiscard]] bool valid() const;

    static auto fields(auto& self) { return std::tie(self.layers, self.knowsTilt, self.bound); }
    bool operator==(const NetworkLevel&) const = default;
};

/// The last layer's first outputs. The next three lead from the head shown to the true one: in its radii,
/// and as the logarithm of the radii's ratio.
enum NetworkOutput { kLogOdds, kShiftX, kShiftY, kGrowth, kTilt, kNetworkOutputs };
using NetworkOutputs = std::array<double, kNetworkOutputs>;

/// The degrees that an output of 1 stands for.
inline constexpr double kTiltUnit = 60;

/// The outputs for the mirror image of a patch.
inline NetworkOutputs mirrorOf(NetworkOutputs outputs) {
    outputs[kShiftX] = -outputs[kShiftX];
    outputs[kTilt] = -outputs[kTilt];
    return outputs;
}

/// What a level makes of a head that it is shown.
struct Verdict {
    Circle head;
    double score = 0;
    /// In degrees, clockwise.
    std::optional<double> tilt{};
};

/// Runs in whole numbers, so every processor gives the same result.
class Network {
public:
    /// The level must be valid.
    explicit Network(NetworkLevel level);

    [[nodiscard]] const NetworkLevel& level() const { return level_; }

    /// The score is in log odds. With `mirrored` it judges the mirror image, which gives a second opinion.
    [[nodiscard]] Verdict judge(const Pyramid& pyramid, const Circle& head, bool mirrored) const;

    [[nodiscard]] NetworkOutputs run(std::span<const std::int16_t> patch) const;

private:
    struct Step {
        Convolution convolution;
        PackedWeights weights;
        std::vector<int> starts;
        std::vector<int> terms;
    };

    NetworkLevel level_;
    std::vector<Step> steps_;
};

} // namespace fctf
