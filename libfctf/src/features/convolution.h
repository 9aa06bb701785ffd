#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include "buffer.h"
#include "short_runs.h"

namespace fctf {

/// Bytes, row by row, with each pixel's channels side by side. A vector may be loaded from any of them.
struct FeatureMap {
    std::uint8_t* data = nullptr;
    int width = 0;
    int height = 0;
    int channels = 0;
    /// The byte that stands for 0, with which the map is padded.
    std::uint8_t zero = 0;

    [[nodiscard]] std::uint8_t* at(std::ptrdiff_t x, std::ptrdiff_t y) const {
        return data + (y * width + x) * channels;
    }
};

/// A padded convolution of bytes. An output is its weighted sum times its scale, plus its bias, plus the same channel
/// of another map times a scale; rounded, and kept from 0 to 255, which is also the rectifier.
struct ByteLayer {
    /// With no more, two products fit in 16 bits, so processors with and without a dot product of bytes agree.
    static constexpr int kMaxWeight = 64;

    std::uint8_t kernel = 1;
    std::uint8_t stride = 1;
    /// Whether each output reads only its own channel.
    std::uint8_t depthwise = 0;
    std::uint8_t zero = 0;
    /// Map 0 is the picture, and map i + 1 is layer i's. The added one is enlarged if it is coarser; 0 adds none.
    std::uint16_t source = 0;
    std::uint16_t added = 0;
    /// By output, row, column and input.
    std::vector<std::int8_t> weights{};
    std::vector<float> scales{};
    std::vector<float> biases{};
    std::vector<float> addedScales{};

    [[nodiscard]] int outputs() const { return static_cast<int>(scales.size()); }

    static auto fields(auto& self) {
        return std::tie(self.kernel, self.stride, self.depthwise, self.zero, self.source, self.added, self.weights,
                        self.scales, self.biases, self.addedScales);
    }
};

/// A layer with its weights laid out for the kernels, four to a lane.
class ByteConvolution {
public:
    ByteConvolution(ByteLayer layer, int inputs);

    [[nodiscard]] const ByteLayer& layer() const { return layer_; }

    /// Fills those rows of `out`. `added` is not read unless the layer adds a map.
    void run(const FeatureMap& in, const FeatureMap& added, const FeatureMap& out, int top, int rows) const;

    /// What the kernels are given: some rows of the output.
    struct Job {
        const ByteLayer& layer;
        const std::int8_t* weights = nullptr;
        const ShortRuns* runs = nullptr;
        /// The outputs whose weights lie together, so that they stay in the cache.
        int panel = 0;
        FeatureMap in;
        FeatureMap added;
        FeatureMap out;
        int top = 0;
        int rows = 0;
    };

private:
    ByteLayer layer_;
    int panel_;
    Buffer<std::int8_t> packed_;
    /// For each block of outputs.
    std::vector<ShortRuns> runs_;
};

} // namespace fctf
