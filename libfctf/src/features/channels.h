#pragma once

#include <cstddef>
#include <cstdint>

#include "buffer.h"
#include "pyramid.h"

namespace fctf {

/// A cell is this many resampled pixels wide and high.
inline constexpr int kCellPixels = 2;

/// Edges come first: the way in which the grey level rises, clockwise from east in steps of 45 degrees.
inline constexpr int kOrientations = 8;
inline constexpr int kMagnitudeChannel = 8;
inline constexpr int kBrightSpotChannel = 9;
inline constexpr int kDarkSpotChannel = 10;
/// Grey minus its local mean.
inline constexpr int kShadeChannel = 11;
inline constexpr int kChannelCount = 12;

/// Pooling p averages the square of 2^p cells whose top left is the cell itself.
inline constexpr int kPoolings = 3;
inline constexpr int kPlaneCount = kChannelCount * kPoolings;

/// Responses stay in 7 bits, so that signed and unsigned byte instructions both apply.
inline constexpr int kMaxResponse = 127;

/// Channels are divided by the mean magnitude in a square of this many cells.
inline constexpr int kContrastSide = 5;
/// The response of an edge as strong as that mean.
inline constexpr int kMeanResponse = 96;
/// Added to that mean, so that the noise of a flat wall is not raised into edges.
inline constexpr int kContrastFloor = 4;

constexpr int planeOf(int channel, int pooling) {
    return pooling * kChannelCount + channel;
}

/// The byte planes of a rectangle of cells. All share one stride, so a feature is one offset from its cell,
/// and neighbouring cells are neighbouring bytes. A vector may be loaded from any cell.
class Channels {
public:
    /// `grid` gives the resampled pixels, from the corner of cell (0, 0).
    void compute(const Pyramid& pyramid, const Grid& grid, int columns, int rows);

    [[nodiscard]] std::ptrdiff_t stride() const { return stride_; }
    [[nodiscard]] std::ptrdiff_t offsetOf(int plane, int x, int y) const {
        return plane * planeSize_ + y * stride_ + x;
    }
    /// Cell (0, 0) of the plane.
    [[nodiscard]] const std::uint8_t* plane(int index) const { return origin_ + index * planeSize_; }
    /// Each cell's grey level and edge magnitude, in 8 bits and not divided by the local contrast.
    [[nodiscard]] const std::uint8_t* grey() const { return plane(kGreyPlane); }
    [[nodiscard]] const std::uint8_t* contrast() const { return plane(kContrastPlane); }

    static constexpr int kGreyPlane = kPlaneCount;
    static constexpr int kContrastPlane = kPlaneCount + 1;

private:
    Buffer<std::uint8_t> pixels_;
    Buffer<std::uint8_t> planes_;
    Buffer<std::int16_t> sums_;
    const std::uint8_t* origin_ = nullptr;
    std::ptrdiff_t stride_ = 0;
    std::ptrdiff_t planeSize_ = 0;
};

} // namespace fctf
