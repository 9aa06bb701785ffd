#pragma once

#include <array>
#include <optional>
#include <vector>

#include "buffer.h"
#include "resample.h"

namespace fctf {

/// Spreads out the few levels that a dark picture has. It is straight through the bulk of them and logarithmic beyond,
/// so it clips nothing: neither a lamp nor a cat that stands in its light.
class Brightening {
public:
    /// None unless nine tenths of the picture are dark. It reads about a thousand pixels.
    static std::optional<Brightening> of(const GreyView& picture, bool limitedRange);

    /// The slope where most of the levels are.
    [[nodiscard]] double gain() const;
    /// From the picture's levels to the full range.
    [[nodiscard]] std::array<std::uint8_t, 256> table() const;

private:
    Brightening(double middle, double width, bool limitedRange);
    [[nodiscard]] double curve(double level) const;

    double middle_;
    double width_;
    double black_;
    double white_;
};

/// A picture and its halvings, from which any part can be read at any scale.
class Pyramid {
public:
    /// `picture` must not be empty, and must outlive the reads.
    /// A limited range is expanded as it is read, which spares a pass over the whole picture.
    /// A dark picture is brightened; no other is changed.
    void build(const GreyView& picture, bool limitedRange = false);

    void sample(const Grid& grid, const GreyTarget& target) const;

    [[nodiscard]] int width() const { return octaves_.front().width; }
    [[nodiscard]] int height() const { return octaves_.front().height; }

private:
    bool limitedRange_ = false;
    Buffer<std::uint8_t> brightened_;
    std::vector<GreyView> octaves_;
    std::vector<Buffer<std::uint8_t>> storage_;
};

} // namespace fctf
