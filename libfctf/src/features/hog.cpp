#include "hog.h"

#include <cmath>
#include <numeric>

namespace fctf {
namespace {

constexpr int kPooling = 1;
static_assert(kCellPixels << kPooling == kHogCellPixels);

constexpr int kStepPixels = kHogCellPixels / 2;
constexpr int kStepCells = kStepPixels / kCellPixels;
constexpr double kScaleStep = 1.15;

// The square root keeps a few strong edges from outweighing the rest, which a linear machine cannot do itself.
const auto kRoots = [] {
    std::array<std::int16_t, kMaxResponse + 1> roots{};
    for (int response = 0; response <= kMaxResponse; ++response) {
        roots[response] = static_cast<std::int16_t>(std::sqrt(response * kMaxResponse));
    }
    return roots;
}();

} // namespace

void Neighbourhood::compute(const Pyramid& pyramid, const Circle& head, const Reach& reach) {
    const int side = 2 * (kHogCells + reach.places) - 1;
    terms_.clear();
    for (int input = 0; input < kHogSize; input += 2) {
        const int cell = input / kChannelCount;
        terms_.push_back(2 * (cell / kHogCells * side + cell % kHogCells) * kChannelCount + input % kChannelCount);
    }
    starts_.clear();
    heads_.clear();
    cells_.resize(static_cast<std::size_t>(2 * reach.scales + 1) * side * side * kChannelCount);
    std::int16_t* cell = cells_.data();
    for (int scale = -reach.scales; scale <= reach.scales; ++scale) {
        const double radius = head.radius * std::pow(kScaleStep, scale);
        const double step = radius * kStepPixels / kHogHeadPixels;
        const auto first = static_cast<int>(cell - cells_.data());
        for (int y = -reach.places; y <= reach.places; ++y) {
            for (int x = -reach.places; x <= reach.places; ++x) {
                starts_.push_back(first + ((y + reach.places) * side + x + reach.places) * kChannelCount);
                heads_.push_back({{head.centre.x + x * step, head.centre.y + y * step}, radius});
            }
        }
        const int cells = (side + 1) * kStepCells;
        channels_.compute(pyramid, gridAround(head.centre, radius / kHogHeadPixels, cells * kCellPixels), cells, cells);
        for (int y = 0; y < side; ++y) {
            for (int x = 0; x < side; ++x) {
                const std::ptrdiff_t offset = channels_.offsetOf(0, x * kStepCells, y * kStepCells);
                for (int channel = 0; channel < kChannelCount; ++channel) {
                    *cell++ = kRoots[channels_.plane(planeOf(channel, kPooling))[offset]];
                }
            }
        }
    }
}

Descriptor Neighbourhood::descriptorAt(std::size_t output) const {
    Descriptor descriptor{};
    for (std::size_t term = 0; term < terms_.size(); ++term) {
        std::copy_n(&cells_[starts_[output] + terms_[term]], 2, &descriptor[2 * term]);
    }
    return descriptor;
}

Descriptor descriptorOf(const Pyramid& pyramid, const Circle& head) {
    thread_local Neighbourhood only;
    only.compute(pyramid, head, {0, 0});
    return only.descriptorAt(0);
}

int dot(const Descriptor& a, const Descriptor& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0);
}

PackedWeights packed(std::span<const Descriptor> entries) {
    std::vector<std::int16_t> weights;
    for (const Descriptor& entry : entries) {
        weights.insert(weights.end(), entry.begin(), entry.end());
    }
    return {weights, kHogSize};
}

const std::int32_t* productsOf(const Neighbourhood& outputs, const PackedWeights& weights) {
    thread_local Buffer<std::int32_t> products;
    weights.multiply(outputs.windows(),
                     products.reserve(static_cast<std::ptrdiff_t>(outputs.size()) * weights.columns()));
    return products.data();
}

Codebook::Codebook(std::span<const Descriptor> entries) : weights_(packed(entries)) {
    for (const Descriptor& entry : entries) {
        norms_.push_back(dot(entry, entry));
    }
}

std::vector<Codebook::Nearest> Codebook::nearestTo(const Neighbourhood& outputs) const {
    const std::int32_t* products = productsOf(outputs, weights_);
    std::vector<Nearest> found(outputs.size());
    for (Nearest& nearest : found) {
        for (int i = 0; i < std::ssize(norms_); ++i) {
            const int excess = norms_[i] - 2 * products[i];
            nearest = i == 0 || excess < nearest.excess ? Nearest{i, excess} : nearest;
        }
        products += weights_.columns();
    }
    return found;
}

} // namespace fctf
