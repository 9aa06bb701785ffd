#include "patch_network.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "activation.h"
#include "geometry.h"

namespace fctf {

std::vector<int> Convolution::windowStarts(int maps) const {
    std::vector<int> starts;
    for (int map = 0; map < maps; ++map) {
        for (int y = 0; y < outputSide; ++y) {
            for (int x = 0; x < outputSide; ++x) {
                starts.push_back(map * inputSize() + (y * inputSide + x) * shape.stride * inputs);
            }
        }
    }
    return starts;
}

std::vector<int> Convolution::inputOffsets(int step) const {
    const int row = shape.kernel * inputs;
    std::vector<int> offsets;
    for (int input = 0; input < depth(); input += step) {
        offsets.push_back(input / row * inputSide * inputs + input % row);
    }
    return offsets;
}

std::string faultOf(std::span<const LayerShape> shapes) {
    const auto fault = [](std::string rule, int limit) { return rule.append(" ").append(std::to_string(limit)); };
    if (std::ssize(shapes) > kMaxLayers) {
        return fault("the layers, with the last that training adds, must number at most", kMaxLayers);
    }
    if (!shapes.empty() && (shapes[0].kernel % 2 != 0 || shapes[0].stride % 2 != 0)) {
        return "the first layer's kernel and stride must be even";
    }
    int side = 1;
    for (std::size_t i = shapes.size(); i-- > 0;) {
        const auto& [kernel, stride, outputs] = shapes[i];
        side = (side - 1) * stride + kernel;
        if (stride < 1 || stride > kernel) {
            return "a layer's stride must be from 1 to its kernel";
        }
        if (outputs == 0 || outputs % kColumnBlock != 0 || outputs > kMaxLayerOutputs) {
            return fault(fault("a layer's outputs must be a multiple of", kColumnBlock) + ", up to", kMaxLayerOutputs);
        }
        if (side > kMaxPatchSide) {
            return fault("the side of the patch that the layers cover must be at most", kMaxPatchSide);
        }
        if (kernel * kernel * (i > 0 ? shapes[i - 1].outputs : 1) > kMaxDepth) {
            return fault("a layer's kernel squared, times the outputs of the one before, must be at most", kMaxDepth);
        }
    }
    return {};
}

std::vector<Convolution> convolutionsOf(std::span<const LayerShape> shapes) {
    std::vector<Convolution> layers(shapes.size());
    int side = 1;
    for (std::size_t i = shapes.size(); i-- > 0;) {
        const LayerShape& shape = shapes[i];
        layers[i] = {shape, (side - 1) * shape.stride + shape.kernel, i > 0 ? shapes[i - 1].outputs : 1, side};
        side = layers[i].inputSide;
    }
    return layers;
}

namespace {

// In grey levels. It keeps the noise of a flat wall from being raised into a pattern.
constexpr double kContrastFloor = 2;
constexpr int kLimit = 6 * kUnit;

} // namespace

void readPatch(const Pyramid& pyramid, const Grid& grid, int side, bool mirrored, std::int16_t* patch) {
    thread_local Buffer<std::uint8_t> memory;
    const std::ptrdiff_t stride = side;
    std::uint8_t* pixels = memory.reserve(stride * side);
    pyramid.sample(grid, {pixels, side, side, stride});

    // Only the face counts, or a black cat before a window would be left with no contrast.
    const int margin = side * 5 / 16;
    int sum = 0;
    int squares = 0;
    for (int y = margin; y < side - margin; ++y) {
        for (const int level : std::span(pixels + y * stride + margin, side - 2 * margin)) {
            sum += level;
            squares += level * level;
        }
    }
    const double count = (side - 2 * margin) * (side - 2 * margin);
    const double mean = sum / count;
    const double gain = kUnit / (std::sqrt(std::max(squares / count - mean * mean, 0.0)) + kContrastFloor);

    // Levels far from the face's are squeezed together, where clipping would lose their edges.
    std::array<std::int16_t, 256> inputs{};
    for (int level = 0; level < 256; ++level) {
        const auto value = static_cast<float>(level - mean) * static_cast<float>(gain);
        inputs[level] = static_cast<std::int16_t>(value * kLimit / (std::abs(value) + kLimit));
    }
    for (int y = 0; y < side; ++y) {
        std::int16_t* row = patch + y * stride;
        std::transform(pixels + y * stride, pixels + (y + 1) * stride, row, [&](int level) { return inputs[level]; });
        if (mirrored) {
            std::reverse(row, row + side);
        }
    }
}

namespace {

// In radii, and in the logarithm of the radius. Training never asks for more.
constexpr double kLargestCorrection = 0.7;
constexpr float kLargestNumber = 1e6;

bool isSound(const std::vector<float>& values, std::size_t count) {
    return values.size() == count &&
           std::ranges::all_of(values, [](float value) { return std::abs(value) < kLargestNumber; });
}

} // namespace

std::vector<LayerShape> NetworkLevel::shapes() const {
    std::vector<LayerShape> shapes(layers.size());
    std::ranges::transform(layers, shapes.begin(), &Layer::shape);
    return shapes;
}

bool NetworkLevel::valid() const {
    return !layers.empty() && faultOf(shapes()).empty() && std::abs(bound) < kLargestNumber &&
           std::ranges::equal(layers, convolutionsOf(shapes()), [](const Layer& layer, const Convolution& convolution) {
               const std::size_t outputs = layer.shape.outputs;
               return layer.weights.size() == outputs * convolution.depth() && isSound(layer.scales, outputs) &&
                      isSound(layer.biases, outputs);
           });
}

Network::Network(NetworkLevel level) : level_(std::move(level)) {
    for (const Convolution& convolution : convolutionsOf(level_.shapes())) {
        const Layer& layer = level_.layers[steps_.size()];
        const std::vector<std::int16_t> weights(layer.weights.begin(), layer.weights.end());
        steps_.push_back(
            {convolution, {weights, convolution.depth()}, convolution.windowStarts(1), convolution.inputOffsets(2)});
    }
}

NetworkOutputs Network::run(std::span<const std::int16_t> patch) const {
    thread_local Buffer<std::int32_t> sums;
    thread_local Buffer<std::int16_t> activations;
    const std::int16_t* inputs = patch.data();
    for (std::size_t i = 0; i < steps_.size(); ++i) {
        const Step& step = steps_[i];
        const int size = step.convolution.outputSize();
        step.weights.multiply({inputs, step.starts, step.terms}, sums.reserve(size));
        if (i + 1 < steps_.size()) {
            activate(level_.layers[i], sums.data(), static_cast<int>(step.starts.size()), activations.reserve(size));
            inputs = activations.data();
        }
    }
    const Layer& last = level_.layers.back();
    NetworkOutputs outputs{};
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        outputs[i] = double{last.scales[i]} * sums.data()[i] / kUnit + last.biases[i];
    }
    return outputs;
}

Verdict Network::judge(const Pyramid& pyramid, const Circle& head, bool mirrored) const {
    thread_local std::vector<std::int16_t> patch;
    const Convolution& first = steps_.front().convolution;
    patch.resize(first.inputSize());
    readPatch(pyramid, patchGrid(head, first.inputSide), first.inputSide, mirrored, patch.data());
    const NetworkOutputs outputs = mirrored ? mirrorOf(run(patch)) : run(patch);
    const auto correction = [&](NetworkOutput output) {
        return std::clamp(outputs[output], -kLargestCorrection, kLargestCorrection);
    };
    return {{{head.centre.x + correction(kShiftX) * head.radius, head.centre.y + correction(kShiftY) * head.radius},
             head.radius * std::exp(correction(kGrowth))},
            outputs[kLogOdds],
            level_.knowsTilt != 0 ? std::optional(wrappedDegrees(outputs[kTilt] * kTiltUnit)) : std::nullopt};
}

} // namespace fctf
