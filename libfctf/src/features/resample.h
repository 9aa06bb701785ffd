#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include <fctf/cat.h>
#include <fctf/image.h>

namespace fctf {

/// Positions are in fixed point, so that a pixel gets the same value whichever tile computes it.
inline constexpr int kPositionBits = 16;
inline constexpr std::int64_t kOnePixel = std::int64_t{1} << kPositionBits;
inline constexpr int kBlendBits = 7;

/// Output pixel i covers the source from origin + i * step to origin + (i + 1) * step.
struct Axis {
    std::int64_t origin = 0;
    std::int64_t step = kOnePixel;

    /// The same axis, started `pixels` output pixels further on.
    [[nodiscard]] Axis from(std::int64_t pixels) const { return {origin + pixels * step, step}; }
    /// Where output pixel `pixel` begins, in source pixels.
    [[nodiscard]] double at(std::int64_t pixel) const { return static_cast<double>(origin + pixel * step) / kOnePixel; }
};

struct Grid {
    Axis x;
    Axis y;
};

/// A square of `side` output pixels, each `step` source pixels wide. `side` is even.
inline Grid gridAround(const Point& centre, double step, int side) {
    const auto axis = [&](double middle) {
        return Axis{std::llround(middle * kOnePixel), std::llround(step * kOnePixel)}.from(-side / 2);
    };
    return {axis(centre.x), axis(centre.y)};
}

/// Pixels to write. Each row may be overrun by a vector, so the last needs that much room after it.
struct GreyTarget {
    std::uint8_t* data = nullptr;
    int width = 0;
    int height = 0;
    std::ptrdiff_t stride = 0;
};

/// Bilinear resampling, down the columns and then along the rows, with the source's edges replicated.
/// `source` is the picture that `grid` refers to, halved `octave` times; a step spans at most two of its pixels.
/// With `expandsRange` the source has video's limited range, and the target the full one.
void resample(const GreyView& source, int octave, const Grid& grid, const GreyTarget& target,
              bool expandsRange = false);

/// Resamples to half the size, rounded up, but several times as fast, and on the threads of the current arena.
/// The target's rows must be far enough apart not to overrun each other.
void halve(const GreyView& source, const GreyTarget& target);

} // namespace fctf
