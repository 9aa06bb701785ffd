#include "dense_network.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "parallel.h"
#include "products.h"

namespace fctf {
namespace {

constexpr std::size_t kMaxLayers = 128;
constexpr int kMaxChannels = 2048;
// For each pixel of the input.
constexpr std::size_t kMaxProducts = 1 << 15;
constexpr int kMaxBytes = 16;

// models/body/camera.py does the same. The floor keeps the noise of a flat wall from being raised into a pattern.
constexpr double kLevelsADeviation = 40;
constexpr double kLeastDeviation = 6;
constexpr std::uint8_t kMeanLevel = 128;

// In narrow whole numbers, which the compiler vectorises for any processor.
void standardise(const FeatureMap& input) {
    const std::span pixels(input.data, input.at(0, input.height));
    double sum = 0;
    double squares = 0;
    for (int y = 0; y < input.height; ++y) {
        const std::span row(input.at(0, y), input.width);
        sum += std::accumulate(row.begin(), row.end(), 0);
        squares += std::inner_product(row.begin(), row.end(), row.begin(), 0);
    }
    const double mean = sum / static_cast<double>(pixels.size());
    const double deviation = std::sqrt(std::max(squares / static_cast<double>(pixels.size()) - mean * mean, 0.0));
    const auto gain = static_cast<std::int16_t>(4096 * kLevelsADeviation / std::max(deviation, kLeastDeviation));
    const auto offset = static_cast<std::int16_t>(64 * mean);
    for (std::uint8_t& level : pixels) {
        const auto quarters = static_cast<std::int16_t>(static_cast<std::int16_t>(64 * level - offset) * gain >> 16);
        const auto result = static_cast<std::int16_t>(((quarters + 2) >> 2) + kMeanLevel);
        level = static_cast<std::uint8_t>(std::clamp<std::int16_t>(result, 0, 255));
    }
}

bool areSound(const std::vector<float>& values, std::size_t count) {
    return values.size() == count && std::ranges::all_of(values, [](float value) { return std::abs(value) < 1e9F; });
}

} // namespace

bool DenseNetwork::isSound(std::span<const ByteLayer> layers) {
    struct Shape {
        int channels;
        int stride;
    };
    std::vector<Shape> maps{{1, 1}};
    std::size_t products = 0;
    for (const ByteLayer& layer : layers) {
        if (layer.source >= maps.size() || layer.added >= maps.size() || maps.size() > kMaxLayers ||
            layer.scales.empty() || layer.scales.size() > kMaxChannels || layer.outputs() % kColumnBlock != 0 ||
            layer.stride < 1 || layer.stride > 2 || layer.kernel % 2 == 0 || layer.kernel > 5) {
            return false;
        }
        const Shape in = maps[layer.source];
        const Shape added = maps[layer.added];
        const Shape out = maps.emplace_back(Shape{layer.outputs(), in.stride * layer.stride});
        const std::size_t outputs = layer.scales.size();
        const int pixels = out.stride * out.stride;
        products += layer.weights.size() / pixels;
        const bool fits =
            (layer.depthwise == 0 || (in.channels == out.channels && layer.kernel > 1 && layer.added == 0)) &&
            (layer.added == 0 ||
             (added.channels == out.channels && (added.stride == out.stride || added.stride == 2 * out.stride))) &&
            layer.weights.size() == outputs * layer.kernel * layer.kernel * (layer.depthwise != 0 ? 1 : in.channels);
        if (!fits || out.stride > kBlock || out.channels > kMaxBytes * pixels || products > kMaxProducts ||
            !areSound(layer.scales, outputs) || !areSound(layer.biases, outputs) ||
            !areSound(layer.addedScales, layer.added != 0 ? outputs : 0) ||
            std::ranges::max(layer.weights) > ByteLayer::kMaxWeight ||
            std::ranges::min(layer.weights) < -ByteLayer::kMaxWeight) {
            return false;
        }
    }
    return !layers.empty();
}

DenseNetwork::DenseNetwork(std::vector<ByteLayer> layers, std::vector<int> wanted) : wanted_(std::move(wanted)) {
    // Each layer's stage, and the last stage that uses each map.
    std::vector<std::size_t> stageOf;
    std::vector<std::size_t> lastUse(layers.size() + 1);
    std::vector<int> strides{1};
    for (std::size_t i = 0; i < layers.size(); ++i) {
        const ByteLayer& layer = layers[i];
        if (i == 0 || layer.kernel > 1 || layer.stride > 1 || strides[layer.source] != strides.back()) {
            stages_.push_back({i, i});
        }
        ++stages_.back().end;
        stages_.back().weights += layer.weights.size();
        strides.push_back(strides[layer.source] * layer.stride);
        stageOf.push_back(stages_.size() - 1);
        lastUse[layer.source] = lastUse[i + 1] = stageOf[i];
        lastUse[layer.added] = layer.added != 0 ? stageOf[i] : lastUse[0];
    }
    for (const int map : wanted_) {
        lastUse[map] = layers.size();
    }
    std::vector<std::size_t> heldUntil{lastUse[0]};
    buffers_.push_back(0);
    for (std::size_t i = 0; i < layers.size(); ++i) {
        const auto free = std::ranges::find_if(heldUntil, [&](std::size_t until) { return until < stageOf[i]; });
        buffers_.push_back(free - heldUntil.begin());
        heldUntil.resize(std::max(heldUntil.size(), buffers_.back() + 1));
        heldUntil[buffers_.back()] = lastUse[i + 1];
        const int inputs = layers[i].source == 0 ? 1 : steps_[layers[i].source - 1].layer().outputs();
        steps_.emplace_back(std::move(layers[i]), inputs);
    }
}

std::vector<FeatureMap> DenseNetwork::run(const Pyramid& picture, const Box& window, int width, int height) const {
    thread_local std::vector<Buffer<std::uint8_t>> memory;
    memory.resize(std::max(memory.size(), std::ranges::max(buffers_) + 1));
    std::vector<FeatureMap> maps;
    maps.reserve(buffers_.size());
    const auto addMap = [&](FeatureMap map) {
        map.data = memory[buffers_[maps.size()]].reserve(std::ptrdiff_t{map.width} * map.height * map.channels);
        return maps.emplace_back(map);
    };
    const auto axis = [](double from, double to, int pixels) {
        return Axis{std::llround(from * kOnePixel), std::llround((to - from) * kOnePixel / pixels)};
    };
    const FeatureMap input = addMap({nullptr, width, height, 1, kMeanLevel});
    picture.sample({axis(window.left, window.right, width), axis(window.top, window.bottom, height)},
                   {input.data, width, height, width});
    standardise(input);
    for (const Stage& stage : stages_) {
        for (std::size_t i = stage.first; i < stage.end; ++i) {
            const ByteLayer& layer = steps_[i].layer();
            const FeatureMap in = maps[layer.source];
            addMap({nullptr, in.width / layer.stride, in.height / layer.stride, layer.outputs(), layer.zero});
        }
        // A pixel of a map is as much work as this many of a picture.
        const int work = std::max(maps.back().channels, static_cast<int>(stage.weights / 32));
        forBands(maps.back().width * work, maps.back().height, [&](int top, int rows) {
            for (std::size_t i = stage.first; i < stage.end; ++i) {
                const ByteLayer& layer = steps_[i].layer();
                steps_[i].run(maps[layer.source], maps[layer.added], maps[i + 1], top, rows);
            }
        });
    }
    std::vector<FeatureMap> results(wanted_.size());
    std::ranges::transform(wanted_, results.begin(), [&](int map) { return maps[map]; });
    return results;
}

std::size_t DenseNetwork::weights() const {
    std::size_t count = 0;
    for (const ByteConvolution& step : steps_) {
        count += step.layer().weights.size();
    }
    return count;
}

} // namespace fctf
