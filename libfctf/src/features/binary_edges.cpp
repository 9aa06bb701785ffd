#include "binary_edges.h"

#include <algorithm>
#include <span>

namespace fctf {
namespace {

constexpr int kMarginCells = 2;
constexpr int kLeastVariance = 25;

struct Pixels {
    const std::uint8_t* origin;
    std::ptrdiff_t stride;

    Pixels(const Pyramid& pyramid, const Grid& grid, int scale, int cells, Buffer<std::uint8_t>& memory)
        : stride(std::ptrdiff_t{cells + 2 * kMarginCells} * (kMapCellPixels >> scale)) {
        const int margin = kMarginCells * (kMapCellPixels >> scale);
        const auto coarser = [&](const Axis& axis) { return Axis{axis.origin, axis.step << scale}.from(-margin); };
        std::uint8_t* pixels = memory.reserve(stride * stride);
        pyramid.sample({coarser(grid.x), coarser(grid.y)},
                       {pixels, static_cast<int>(stride), static_cast<int>(stride), stride});
        origin = pixels + margin * (stride + 1);
    }
};

std::uint8_t gap(std::uint8_t a, std::uint8_t b) {
    return std::max(a, b) - std::min(a, b);
}

// Figure 7: the step from a pixel to its neighbour `along` is greater than the steps from each to its other three.
// Adds the edges of each column's pixels to `rising` or `falling`.
void addEdges(const std::uint8_t* row, std::ptrdiff_t along, std::ptrdiff_t aside, int count,
              std::uint8_t* __restrict rising, std::uint8_t* __restrict falling) {
    for (const std::uint8_t* u = row; u < row + count; ++u) {
        const std::uint8_t* v = u + along;
        const std::uint8_t aroundU = std::max(std::max(gap(*u, u[aside]), gap(*u, u[-aside])), gap(*u, u[-along]));
        const std::uint8_t aroundV = std::max(std::max(gap(*v, v[aside]), gap(*v, v[-aside])), gap(*v, v[along]));
        const auto edge = static_cast<std::uint8_t>(gap(*u, *v) > std::max(aroundU, aroundV));
        *rising++ += *v > *u ? edge : 0;
        *falling++ += *v > *u ? 0 : edge;
    }
}

template <int Scale> void countScale(const Pixels& pixels, int side, std::vector<BinaryCounts>& cells) {
    constexpr int kPixels = kMapCellPixels >> Scale;
    constexpr int kHalfTurn = kOrientations / 2;
    const std::ptrdiff_t down = pixels.stride;
    const std::array<std::ptrdiff_t, kHalfTurn> steps{1, down + 1, down, down - 1};
    const int width = side * kPixels;
    std::vector<std::uint8_t> columns(std::size_t{2} * width);
    for (int y = 0; y < side; ++y) {
        for (int way = 0; way < kHalfTurn; ++way) {
            std::ranges::fill(columns, 0);
            for (int row = y * kPixels; row < (y + 1) * kPixels; ++row) {
                addEdges(pixels.origin + row * down, steps[way], steps[(way + 2) % kHalfTurn], width, columns.data(),
                         &columns[width]);
            }
            for (int half = 0; half < 2; ++half) {
                for (int x = 0; x < side; ++x) {
                    int sum = 0;
                    for (int column = 0; column < kPixels; ++column) {
                        sum += columns[half * width + x * kPixels + column];
                    }
                    BinaryCounts& cell = cells[y * side + x];
                    cell.edges[Scale * kOrientations + half * kHalfTurn + way] = cell.varies ? sum << 2 * Scale : 0;
                }
            }
        }
    }
}

// The 16 pixels each way are five cells, of which the outer two count half.
void testVariance(const Pixels& pixels, int side, std::vector<BinaryCounts>& cells) {
    constexpr std::array<std::int64_t, 5> kWeights{1, 2, 2, 2, 1};
    constexpr std::int64_t kTotal = std::int64_t{8} * 8 * kMapCellPixels * kMapCellPixels;
    const int wide = side + 2 * kMarginCells;
    std::vector<std::array<std::int64_t, 2>> moments(static_cast<std::size_t>(wide) * wide);
    const std::uint8_t* corner = pixels.origin - (pixels.stride + 1) * kMarginCells * kMapCellPixels;
    for (int y = 0; y < wide * kMapCellPixels; ++y) {
        for (int x = 0; x < wide; ++x) {
            auto& [sum, squares] = moments[y / kMapCellPixels * wide + x];
            for (const std::int64_t level :
                 std::span(corner + y * pixels.stride + std::ptrdiff_t{x} * kMapCellPixels, kMapCellPixels)) {
                sum += level;
                squares += level * level;
            }
        }
    }
    for (const std::size_t step : {1, wide}) {
        for (std::size_t i = 0; i + 4 * step < moments.size(); ++i) {
            for (std::size_t k = 1; k < kWeights.size(); ++k) {
                moments[i][0] += kWeights[k] * moments[i + k * step][0];
                moments[i][1] += kWeights[k] * moments[i + k * step][1];
            }
        }
    }
    for (int i = 0; i < side * side; ++i) {
        const auto [sum, squares] = moments[i / side * wide + i % side];
        cells[i].varies = kTotal * squares - sum * sum > kLeastVariance * kTotal * kTotal;
    }
}

} // namespace

void countBinaryEdges(const Pyramid& pyramid, const Grid& grid, int side, std::vector<BinaryCounts>& cells) {
    thread_local Buffer<std::uint8_t> memory;
    cells.assign(static_cast<std::size_t>(side) * side, {});
    const Pixels finest(pyramid, grid, 0, side, memory);
    testVariance(finest, side, cells);
    for (int y = 0; y < side * kMapCellPixels; ++y) {
        for (int x = 0; x < side * kMapCellPixels; ++x) {
            ++cells[y / kMapCellPixels * side + x / kMapCellPixels]
                  .greys[finest.origin[y * finest.stride + x] * kGreyBins / 256];
        }
    }
    countScale<0>(finest, side, cells);
    countScale<1>({pyramid, grid, 1, side, memory}, side, cells);
    countScale<2>({pyramid, grid, 2, side, memory}, side, cells);
}

} // namespace fctf
