#pragma once

#include <span>

#include "convolution.h"
#include "pyramid.h"

namespace fctf {

/// A convolutional network that runs over a whole picture, in bytes, so every processor gives the same result.
class DenseNetwork {
public:
    /// The sides of its input are multiples of this, the longest stride that a map may have.
    static constexpr int kBlock = 32;

    /// Whether the layers fit together, within limits that bound their time and memory.
    static bool isSound(std::span<const ByteLayer> layers);

    /// The layers must be sound. The maps `wanted` are the results.
    DenseNetwork(std::vector<ByteLayer> layers, std::vector<int> wanted);

    /// Resamples the window to that size, takes off its mean, divides it by its contrast, and runs the layers, on the
    /// threads of the current arena. The maps are valid until this thread runs a network again.
    [[nodiscard]] std::vector<FeatureMap> run(const Pyramid& picture, const Box& window, int width, int height) const;

    [[nodiscard]] std::size_t layers() const { return steps_.size(); }
    [[nodiscard]] std::size_t weights() const;

private:
    /// Layers of which all but the first read only their own pixel, so that threads need not meet between them.
    struct Stage {
        std::size_t first = 0;
        std::size_t end = 0;
        std::size_t weights = 0;
    };

    std::vector<Stage> stages_;
    std::vector<ByteConvolution> steps_;
    std::vector<int> wanted_;
    /// Which buffer holds each map. Those that are no longer needed are used again, and so stay in the cache.
    std::vector<std::size_t> buffers_;
};

} // namespace fctf
