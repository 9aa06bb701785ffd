#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace fctf {

/// One pose cell of one scene.
struct Sample {
    /// To the features of the current block.
    std::vector<std::uint8_t> responses;
    /// How much of its class the sample stands for: the inverse of its chance of being drawn.
    double importance = 1;
    /// Its score so far, in nats from the point at which the classes weigh the same.
    double margin = 0;
};

/// Samples' responses stored feature by feature, as the search for a split reads them.
class ResponseTable {
public:
    /// The rows of `first`, then those of `second`.
    ResponseTable(std::span<const Sample> first, std::span<const Sample> second);

    [[nodiscard]] std::size_t features() const { return columns_.size(); }
    const std::vector<std::uint8_t>& operator[](std::size_t feature) const { return columns_[feature]; }

private:
    std::vector<std::vector<std::uint8_t>> columns_;
};

} // namespace fctf
