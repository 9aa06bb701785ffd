#include "products.h"

#include <cstring>

#include "buffer.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "products.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fctf::HWY_NAMESPACE {
namespace {

struct Floats {
    using Value = float;
    using Tag = hn::ScalableTag<float>;
    using Vector = hn::Vec<Tag>;
    static constexpr std::ptrdiff_t kValuesPerLane = 1;
    static constexpr int kTileRows = 6;

    struct Sum {
        Vector value;

        HWY_INLINE Sum() : value(hn::Zero(Tag())) {}
        HWY_INLINE void add(Vector a, Vector b) { value = hn::MulAdd(a, b, value); }
    };

    float* out;
    const int* outRows;

    static HWY_INLINE Vector broadcast(const float* value) { return hn::Set(Tag(), *value); }
    HWY_INLINE void store(const Sum& sum, int row, int column) const {
        float* place = out + outRows[row] + column;
        hn::StoreU(hn::Add(hn::LoadU(Tag(), place), sum.value), Tag(), place);
    }
};

struct Pairs {
    using Value = std::int16_t;
    using Tag = hn::ScalableTag<std::int16_t>;
    using Wide = hn::Repartition<std::int32_t, Tag>;
    using Vector = hn::Vec<Tag>;
    static constexpr std::ptrdiff_t kValuesPerLane = 2;
    static constexpr int kTileRows = 6;

    struct Sum {
        hn::Vec<Wide> first;
        hn::Vec<Wide> second;

        HWY_INLINE Sum() : first(hn::Zero(Wide())), second(first) {}
        HWY_INLINE void add(Vector a, Vector b) { first = hn::ReorderWidenMulAccumulate(Wide(), a, b, first, second); }
    };

    std::int32_t* out;
    std::ptrdiff_t stride;

    static HWY_INLINE Vector broadcast(const std::int16_t* values) {
        std::int32_t pair = 0;
        std::memcpy(&pair, values, sizeof pair);
        return hn::BitCast(Tag(), hn::Set(Wide(), pair));
    }
    HWY_INLINE void store(const Sum& sum, int row, int column) const {
        hn::StoreU(hn::RearrangeToOddPlusEven(sum.first, sum.second), Wide(), out + row * stride + column);
    }
};

} // namespace

void pairsKernel(const Windows<std::int16_t>& left, const std::int16_t* right, int columns, std::int32_t* sums) {
    Product<Pairs>{left, right, columns * Pairs::kValuesPerLane, {sums, columns}}.run(columns);
}

void floatsKernel(const Windows<float>& left, const float* right, int rightStride, int columns, float* out,
                  const int* outRows) {
    Product<Floats>{left, right, rightStride, {out, outRows}}.run(columns);
}

} // namespace fctf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fctf {

HWY_EXPORT(pairsKernel);
HWY_EXPORT(floatsKernel);

std::vector<int> offsetsBy(int step, int count) {
    std::vector<int> offsets(count);
    for (int i = 0; i < count; ++i) {
        offsets[i] = i * step;
    }
    return offsets;
}

PackedWeights::PackedWeights(std::span<const std::int16_t> weights, int depth)
    : columns_(static_cast<int>(roundUp(std::ssize(weights) / depth, kColumnBlock))),
      packed_(static_cast<std::size_t>(columns_) * depth) {
    for (std::size_t i = 0; i < weights.size(); ++i) {
        const std::size_t input = i % depth;
        packed_[(input / 2 * columns_ + i / depth) * 2 + input % 2] = weights[i];
    }
}

void PackedWeights::multiply(const Windows<std::int16_t>& windows, std::int32_t* sums) const {
    HWY_DYNAMIC_DISPATCH(pairsKernel)(windows, packed_.data(), columns_, sums);
}

void multiplyAdd(const Windows<float>& left, const float* right, int rightStride, int columns, float* out,
                 std::span<const int> outRows) {
    HWY_DYNAMIC_DISPATCH(floatsKernel)(left, right, rightStride, columns, out, outRows.data());
}

} // namespace fctf
#endif
