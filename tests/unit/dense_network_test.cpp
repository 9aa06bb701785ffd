#include <cmath>

#include "dense_network.h"
#include "parallel.h"
#include "random.h"
#include "support/checks.h"
#include "support/pictures.h"

namespace fctf::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

struct OwnMap {
    Bytes bytes;
    FeatureMap map;

    // Half of the bytes are at an end of their range, where a sum of two products would first overflow.
    OwnMap(int width, int height, int channels, Random& random)
        : bytes(static_cast<std::size_t>(width) * height * channels + kMaxVectorBytes),
          map{bytes.data(), width, height, channels, static_cast<std::uint8_t>(random.below(256))} {
        for (std::uint8_t& byte : bytes) {
            byte = static_cast<std::uint8_t>(random.chance(0.5) ? 255 : random.below(256));
        }
    }
};

ByteLayer randomLayer(ByteLayer layer, int inputs, int outputs, Random& random) {
    const int depth = layer.kernel * layer.kernel * (layer.depthwise != 0 ? 1 : inputs);
    // Small weights of one sign make the longest runs of short sums, and bring them nearest to an overflow.
    const int reach = 128 >> random.below(5);
    const int middle = (random.below(3) - 1) * reach;
    for (int i = 0; i < outputs * depth; ++i) {
        layer.weights.push_back(
            static_cast<std::int8_t>(std::clamp(middle + random.below(2 * reach + 1) - reach, -64, 64)));
    }
    for (int i = 0; i < outputs; ++i) {
        layer.scales.push_back(
            static_cast<float>(random.between(0.002, 0.01) / (middle == 0 ? std::sqrt(depth) : depth)));
        layer.biases.push_back(static_cast<float>(random.between(0, 200)));
        if (layer.added != 0) {
            layer.addedScales.push_back(static_cast<float>(random.within(0.5)));
        }
    }
    return layer;
}

std::uint8_t plainOutput(const ByteLayer& layer, const FeatureMap& in, int x, int y, int output, int added) {
    const int inputs = layer.depthwise != 0 ? 1 : in.channels;
    const int depth = layer.kernel * layer.kernel * inputs;
    int sum = 0;
    for (int i = 0; i < depth; ++i) {
        const int column = x * layer.stride + i / inputs % layer.kernel - layer.kernel / 2;
        const int row = y * layer.stride + i / inputs / layer.kernel - layer.kernel / 2;
        const bool inside = column >= 0 && column < in.width && row >= 0 && row < in.height;
        sum += layer.weights[output * depth + i] *
               (inside ? in.at(column, row)[layer.depthwise != 0 ? output : i % inputs] : in.zero);
    }
    float value = static_cast<float>(sum) * layer.scales[output] + layer.biases[output];
    value += layer.added != 0 ? static_cast<float>(added) * layer.addedScales[output] : 0;
    return static_cast<std::uint8_t>(std::nearbyint(std::clamp(value, 0.0F, 255.0F)));
}

TEST(Convolution, IsThePlainOneOnEveryInstructionSetAndInAnyBands) {
    for (int trial = 0; trial < 48; ++trial) {
        Random random(Seed(trial) / 0);
        const bool depthwise = trial % 3 == 0;
        const int outputs = 16 * (1 + random.below(8));
        const int inputs = depthwise ? outputs : trial % 8 == 1 ? 1 : 16 * (1 + random.below(3));
        const ByteLayer layer = randomLayer(
            {.kernel = static_cast<std::uint8_t>(depthwise ? 3 + 2 * random.below(2) : 1 + 2 * random.below(3)),
             .stride = static_cast<std::uint8_t>(1 + random.below(2)),
             .depthwise = static_cast<std::uint8_t>(depthwise),
             .added = static_cast<std::uint16_t>(trial % 3 == 1)},
            inputs, outputs, random);
        const int coarser = trial % 2;
        const int width = (1 + random.below(trial < 6 ? 30 : 7)) << coarser;
        const int height = (1 + random.below(trial < 6 ? 20 : 5)) << coarser;
        const OwnMap in(width * layer.stride, height * layer.stride, inputs, random);
        const OwnMap added(width >> coarser, height >> coarser, outputs, random);
        OwnMap out(width, height, outputs, random);
        Bytes expected = out.bytes;
        for (int i = 0; i < width * height * outputs; ++i) {
            const int x = i / outputs % width;
            const int y = i / outputs / width;
            expected[i] =
                plainOutput(layer, in.map, x, y, i % outputs, added.map.at(x >> coarser, y >> coarser)[i % outputs]);
        }
        const ByteConvolution convolution(layer, inputs);
        const auto check = [&] {
            std::fill(out.map.data, out.map.at(0, height), 0);
            const int upper = trial % 2 * height / 2;
            convolution.run(in.map, added.map, out.map, upper, height - upper);
            if (upper > 0) {
                convolution.run(in.map, added.map, out.map, 0, upper);
            }
            ASSERT_TRUE(out.bytes == expected) << "trial " << trial;
        };
        // Only this kernel has a target for the dot product of bytes, so the others' list may lack it.
        check();
        onEveryTarget(check);
    }
}

// The picture, then maps at strides of 2, 4, 4 and 2; the last adds the one before.
std::vector<ByteLayer> smallNetwork() {
    Random random(Seed(1) / 0);
    return {randomLayer({.kernel = 3, .stride = 2}, 1, 16, random),
            randomLayer({.kernel = 3, .stride = 2, .depthwise = 1, .source = 1}, 16, 16, random),
            randomLayer({.source = 2}, 16, 32, random), randomLayer({.source = 1, .added = 3}, 16, 32, random)};
}

TEST(DenseNetwork, SharingBuffersChangesNoMap) {
    const Scene scene = clutter(100, 80, 1);
    Pyramid pyramid;
    pyramid.build(scene.view());
    const auto last = [&](const std::vector<int>& wanted) {
        const FeatureMap map = DenseNetwork(smallNetwork(), wanted).run(pyramid, {3, 5, 90, 70}, 64, 32).back();
        return Bytes(map.data, map.at(0, map.height));
    };
    EXPECT_EQ(last({4}).size(), 32U * 16 * 32);
    EXPECT_EQ(last({4}), last({0, 1, 2, 3, 4}));
}

TEST(DenseNetwork, LayersThatDoNotFitAreRefused) {
    EXPECT_TRUE(DenseNetwork::isSound(smallNetwork()));
    using Layers = std::vector<ByteLayer>;
    const std::vector<void (*)(Layers&)> faults{
        [](Layers& layers) { layers.clear(); },
        [](Layers& layers) { layers[1].source = 2; },
        [](Layers& layers) { layers[3].added = 2; },
        [](Layers& layers) { layers[3].addedScales.pop_back(); },
        [](Layers& layers) { layers[2].stride = 2; },
        [](Layers& layers) { layers[2].stride = 0; },
        [](Layers& layers) { layers[2].depthwise = 1; },
        [](Layers& layers) { layers[0].kernel = 5; },
        [](Layers& layers) { layers[0].weights[7] = 65; },
        [](Layers& layers) { layers[0].biases[7] = NAN; },
    };
    for (const auto& fault : faults) {
        Layers layers = smallNetwork();
        fault(layers);
        EXPECT_FALSE(DenseNetwork::isSound(layers)) << &fault - faults.data();
    }
}

} // namespace
} // namespace fctf::test
