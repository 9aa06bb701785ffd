#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include <fctf/cat.h>

#include "channels.h"
#include "products.h"

namespace fctf {

/// A descriptor is a square of cells over a head. Each cell holds the histogram of its gradients' directions,
/// divided by the local contrast, and the other channels.
inline constexpr int kHogCells = 7;
inline constexpr int kHogCellPixels = 4;
/// At a finer scale the fur hides the shape.
inline constexpr int kHogHeadPixels = 12;
inline constexpr int kHogSize = kHogCells * kHogCells * kChannelCount;

using Descriptor = std::array<std::int16_t, kHogSize>;

inline bool isWithin(const Descriptor& values, int low, int high) {
    return std::ranges::min(values) >= low && std::ranges::max(values) <= high;
}

/// The descriptors of the heads near one head: the outputs among which the structured SVM chooses.
class Neighbourhood {
public:
    /// In half cells and in steps of scale, each way.
    struct Reach {
        int places = 2;
        int scales = 1;
    };

    void compute(const Pyramid& pyramid, const Circle& head, const Reach& reach);

    [[nodiscard]] std::size_t size() const { return heads_.size(); }
    /// The output that is the head itself.
    [[nodiscard]] std::size_t middle() const { return size() / 2; }
    [[nodiscard]] const Circle& headAt(std::size_t output) const { return heads_[output]; }
    [[nodiscard]] Descriptor descriptorAt(std::size_t output) const;

    /// One row for each output.
    [[nodiscard]] Windows<std::int16_t> windows() const { return {cells_.data(), starts_, terms_}; }

private:
    Channels channels_;
    /// For each scale, a square of cells that overlap by half, each with its channels side by side.
    std::vector<std::int16_t> cells_;
    std::vector<int> starts_;
    std::vector<int> terms_;
    std::vector<Circle> heads_;
};

Descriptor descriptorOf(const Pyramid& pyramid, const Circle& head);

/// Descriptors, laid out for finding the nearest of them.
class Codebook {
public:
    struct Nearest {
        int index = 0;
        /// The squared distance, less the output's own squared length.
        int excess = 0;
    };

    explicit Codebook(std::span<const Descriptor> entries);

    [[nodiscard]] bool empty() const { return norms_.empty(); }

    /// For each output. The codebook must not be empty.
    [[nodiscard]] std::vector<Nearest> nearestTo(const Neighbourhood& outputs) const;

private:
    PackedWeights weights_;
    std::vector<int> norms_;
};

int dot(const Descriptor& a, const Descriptor& b);

/// The product of each output with each entry of `weights`: a row of weights.columns() for each output.
/// Valid until this thread's next call.
const std::int32_t* productsOf(const Neighbourhood& outputs, const PackedWeights& weights);
PackedWeights packed(std::span<const Descriptor> entries);

} // namespace fctf
