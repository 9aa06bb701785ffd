#include "learners/float_network.h"
#include "patch_network.h"
#include "support/checks.h"
#include "support/pictures.h"

namespace fctf::test {
namespace {

constexpr int kPatches = Backpropagation::kPatches;
using Outputs = std::array<NetworkOutputs, kPatches>;

class SmallNetwork : public testing::Test {
protected:
    SmallNetwork() {
        for (LayerValues& layer : parameters_) {
            std::ranges::generate(layer.biases, [&] { return random_.normal(0.1); });
        }
        std::ranges::generate(parameters_.back().weights, [&] { return random_.normal(0.1); });
        for (int i = 0; i < kPatches; ++i) {
            patches_[i].resize(layers_.front().inputSize());
            std::ranges::generate(patches_[i], [&] { return random_.normal(kUnit); });
            network_.setPatch(i, patches_[i]);
        }
    }

    Outputs forward() { return network_.forward(Backpropagation::Weights(parameters_)); }

    /// Half the sum of the squares of the outputs' differences from 1, and its gradient.
    double loss(Parameters* gradients = nullptr) {
        Outputs errors = forward();
        double sum = 0;
        for (NetworkOutputs& patch : errors) {
            for (double& error : patch) {
                error -= 1;
                sum += error * error / 2;
            }
        }
        if (gradients != nullptr) {
            *gradients = zerosFor(layers_);
            network_.backward(Backpropagation::Weights(parameters_), errors, *gradients);
        }
        return sum;
    }

    Random random_{Seed(1) / 0};
    std::vector<Convolution> layers_ =
        convolutionsOf(std::vector<LayerShape>{{4, 2, 16}, {3, 2, 48}, {3, 1, 80}, {2, 1, 32}, {1, 1, 16}});
    Parameters parameters_ = randomFor(layers_, random_);
    Backpropagation network_{layers_};
    std::array<std::vector<std::int16_t>, kPatches> patches_;
};

std::vector<double> plainLayer(const Convolution& layer, const LayerValues& values, const std::vector<double>& inputs) {
    const auto [kernel, stride, outputs] = layer.shape;
    std::vector<double> sums(layer.outputSize());
    for (int i = 0; i < layer.outputSize(); ++i) {
        const int x = i / outputs % layer.outputSide * stride;
        const int y = i / outputs / layer.outputSide * stride;
        sums[i] = values.biases[i % outputs];
        for (int input = 0; input < layer.depth(); ++input) {
            const int pixel = (y + input / layer.inputs / kernel) * layer.inputSide + x + input / layer.inputs % kernel;
            sums[i] +=
                inputs[pixel * layer.inputs + input % layer.inputs] * values.weights[input * outputs + i % outputs];
        }
    }
    return sums;
}

TEST_F(SmallNetwork, IsAStackOfPlainConvolutions) {
    std::vector<double> map(patches_[2].size());
    std::ranges::transform(patches_[2], map.begin(), [](double input) { return input / kUnit; });
    for (std::size_t i = 0; i < layers_.size(); ++i) {
        for (double& value : map) {
            value = i > 0 ? std::clamp<double>(value, 0, kMaxActivation) : value;
        }
        map = plainLayer(layers_[i], parameters_[i], map);
    }
    map.resize(kNetworkOutputs);
    onEveryTarget([&] { EXPECT_THAT(forward()[2], testing::Pointwise(testing::DoubleNear(1e-4), map)); });
}

TEST_F(SmallNetwork, InWholeNumbersItIsNearlyTheSameAndExactlySoEverywhere) {
    const Network whole({quantised(layers_, parameters_)});
    const NetworkOutputs outputs = whole.run(patches_[0]);
    EXPECT_THAT(outputs, testing::Pointwise(testing::DoubleNear(0.03), forward()[0]));
    onEveryTarget([&] { EXPECT_EQ(whole.run(patches_[0]), outputs); });
}

TEST_F(SmallNetwork, ItsGradientIsTheSlopeOfItsLoss) {
    Parameters gradients;
    loss(&gradients);
    for (std::size_t layer = 0; layer < layers_.size(); ++layer) {
        for (const auto part : {&LayerValues::weights, &LayerValues::biases}) {
            // Along the gradient with some of its entries left out, so that any wrong entry shows.
            std::vector<float> direction = gradients[layer].*part;
            std::ranges::replace_if(
                direction, [&](float) { return random_.chance(0.5); }, 0);
            const double length = cv::norm(direction);
            const auto lossAfter = [&](double step) {
                cv::Mat values(parameters_[layer].*part);
                values += step / length * cv::Mat(direction);
                return loss();
            };
            const double above = lossAfter(0.002);
            EXPECT_NEAR((above - lossAfter(-0.004)) / 0.004 / length, 1, 0.02) << layer;
            lossAfter(0.002);
        }
    }
}

TEST_F(SmallNetwork, TheOptimiserBringsTheLossDown) {
    const double before = loss();
    Optimiser optimiser(layers_);
    for (int step = 0; step < 80; ++step) {
        Parameters gradients;
        loss(&gradients);
        optimiser.step(gradients, 0.01 * (1 - step / 80.0), 0, parameters_);
    }
    EXPECT_LT(loss(), before / 200);
}

TEST(Patch, IgnoresBrightnessAndNearlyIgnoresContrast) {
    const auto patchOf = [](const cv::Mat& grey, bool mirrored) {
        Pyramid pyramid;
        pyramid.build(Scene{grey}.view());
        cv::Mat_<std::int16_t> patch(32, 32);
        readPatch(pyramid, gridAround({50, 50}, 1, 32), 32, mirrored, patch[0]);
        return patch;
    };
    const cv::Mat dark = noise(100, 100, 1).grey / 2;
    EXPECT_LE(cv::norm(patchOf(dark, false), patchOf(dark + 100, false), cv::NORM_INF), 1);
    EXPECT_LT(cv::norm(patchOf(dark, false), patchOf(dark * 2, false), cv::NORM_L2 | cv::NORM_RELATIVE), 0.05);
    cv::Mat mirror;
    cv::flip(dark, mirror, 1);
    EXPECT_EQ(cv::norm(patchOf(dark, true), patchOf(mirror, false), cv::NORM_INF), 0);
}

} // namespace
} // namespace fctf::test
