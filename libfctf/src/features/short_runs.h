#pragma once

#include <array>

#include "products.h"

namespace fctf {

/// The terms of one block of outputs, cut into the longest runs that can be added up in 16 bits, whatever the inputs.
/// A processor without a dot product then widens its sums once a run, and not once a term. A term is four bytes times
/// their signed weights, and gives each output two short sums.
struct ShortRuns {
    static constexpr std::size_t kSums = std::size_t{2} * kColumnBlock;

    struct Run {
        /// Sums that start at these values end in the range of 16 bits.
        std::array<std::int16_t, kSums> starts{};
        int first = 0;
        int length = 0;
    };

    /// Each term has four weights an output, of at most 64, and lies `stride` after the last.
    ShortRuns(const std::int8_t* weights, std::ptrdiff_t terms, std::ptrdiff_t stride);

    std::vector<Run> runs;
    /// What the starts add to each output.
    std::array<std::int32_t, kColumnBlock> excess{};
};

} // namespace fctf
