// Highway includes this once for each instruction set, so its guard toggles.
#if defined(FCTF_PRODUCTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FCTF_PRODUCTS_INL_H
#undef FCTF_PRODUCTS_INL_H
#else
#define FCTF_PRODUCTS_INL_H
#endif

#include <array>

#include <hwy/highway.h>

#include "products.h"

HWY_BEFORE_NAMESPACE();
namespace fctf::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr int kLanes = hn::MaxLanes(hn::ScalableTag<float>());

template <typename Kind>
concept HasShortSums = requires {
    typename Kind::ShortSum;
};

/// A product of matrices. The Kind says what their numbers are, how they add up, and what becomes of the sums.
/// If it has a ShortSum, each run of terms is first added up in one of those.
template <typename Kind> struct Product {
    using Value = typename Kind::Value;

    Windows<Value> left;
    const Value* right;
    std::ptrdiff_t rightStride;
    Kind result;

    // A std::array's constructor would be compiled for no particular instruction set.
    template <typename Sum, int Rows, int Vectors> using Tile = Sum[Rows][Vectors]; // NOLINT(modernize-avoid-c-arrays)

    // The sums of a tile stay in registers only if its loops are unrolled.
    template <int Rows, int Vectors, typename Sum>
    HWY_INLINE void addTerms(Tile<Sum, Rows, Vectors>& sums, const std::array<const Value*, Rows>& windows,
                             std::span<const int> terms, const Value* weights) const {
        for (const std::ptrdiff_t term : terms) {
#pragma GCC unroll 8
            for (int row = 0; row < Rows; ++row) {
                const auto value = Kind::broadcast(windows[row] + term);
#pragma GCC unroll 4
                for (std::ptrdiff_t i = 0; i < Vectors; ++i) {
                    sums[row][i].add(value,
                                     hn::LoadU(typename Kind::Tag(), weights + i * kLanes * Kind::kValuesPerLane));
                }
            }
            weights += rightStride;
        }
    }

    template <int Rows, int Vectors> HWY_INLINE void tile(int firstRow, int column) const {
        Tile<typename Kind::Sum, Rows, Vectors> sums;
        std::array<const Value*, Rows> windows{};
        for (int row = 0; row < Rows; ++row) {
            windows[row] = left.data + left.rows[firstRow + row];
        }
        const Value* weights = right + column * Kind::kValuesPerLane;
        if constexpr (HasShortSums<Kind>) {
            const Product own = *this;
            for (const auto& run : result.runsOf(column)) {
                Tile<typename Kind::ShortSum, Rows, Vectors> parts;
#pragma GCC unroll 32
                for (int i = 0; i < Rows * Vectors; ++i) {
                    parts[i / Vectors][i % Vectors].start(run, column + i % Vectors * kLanes);
                }
                own.addTerms<Rows, Vectors>(parts, windows, own.left.terms.subspan(run.first, run.length),
                                            weights + run.first * own.rightStride);
                // This keeps the long sums in memory, as the short ones need all the registers.
                asm("" : "+m"(sums));
#pragma GCC unroll 32
                for (int i = 0; i < Rows * Vectors; ++i) {
                    sums[i / Vectors][i % Vectors].add(parts[i / Vectors][i % Vectors]);
                }
                asm("" : : "m"(sums));
            }
        } else {
            addTerms<Rows, Vectors>(sums, windows, left.terms, weights);
        }
        // A copy need not be read again after each store of bytes.
        const Kind own = result;
#pragma GCC unroll 8
        for (int row = 0; row < Rows; ++row) {
#pragma GCC unroll 4
            for (int i = 0; i < Vectors; ++i) {
                own.store(sums[row][i], firstRow + row, column + i * kLanes);
            }
        }
    }

    template <int Rows, int Vectors> HWY_NOINLINE void strip(int row, int column) const {
        for (; row + Rows <= std::ssize(left.rows); row += Rows) {
            tile<Rows, Vectors>(row, column);
        }
        if constexpr (Rows > 1) {
            strip<(Rows > 4 ? Rows / 2 : 1), Vectors>(row, column);
        }
    }

    // Only AVX-512 has the registers for the widest and the tallest tiles.
    template <int Vectors = (kLanes == 16 ? 4 : 2)> void run(int columns, int column = 0) const {
        for (; column + Vectors * kLanes <= columns; column += Vectors * kLanes) {
            strip<(kLanes == 16 && Vectors < 4 ? 8 : Kind::kTileRows), Vectors>(0, column);
        }
        if constexpr (Vectors > 1) {
            run<Vectors - 1>(columns, column);
        }
    }
};

} // namespace fctf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
