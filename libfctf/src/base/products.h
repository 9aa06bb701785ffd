#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace fctf {

/// A product's columns come in multiples of this.
inline constexpr int kColumnBlock = 16;

/// A matrix that is read through two lists of offsets: its entry (i, k) is data[rows[i] + terms[k]].
/// The windows of a convolution are such a matrix, without being copied, and so is their transpose.
template <typename T> struct Windows {
    const T* data = nullptr;
    std::span<const int> rows;
    std::span<const int> terms;
};

/// 0, step, 2 * step and so on.
std::vector<int> offsetsBy(int step, int count);

/// Whole-number weights, laid out for multiply(). Each two neighbouring inputs make one term.
class PackedWeights {
public:
    /// `weights` holds the `depth` weights of each output in turn; `depth` is even.
    PackedWeights(std::span<const std::int16_t> weights, int depth);

    /// The outputs, padded with zeros to whole blocks.
    [[nodiscard]] int columns() const { return columns_; }

    /// Writes a row of columns() sums for each window. They are exact if they fit in 32 bits.
    void multiply(const Windows<std::int16_t>& windows, std::int32_t* sums) const;

private:
    int columns_;
    std::vector<std::int16_t> packed_;
};

/// Adds row i of `left` times `right` to the `columns` values at out + outRows[i]. Those must not overlap.
/// Terms are added in order, so every processor with fused multiply-adds gives the same result.
void multiplyAdd(const Windows<float>& left, const float* right, int rightStride, int columns, float* out,
                 std::span<const int> outRows);

} // namespace fctf
