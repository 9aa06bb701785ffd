// The processors that have a dot product of bytes. No other kernel gains from a target of its own for them.
#define HWY_WANT_AVX3_DL

#include "convolution.h"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "convolution.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace fctf::HWY_NAMESPACE {
namespace {

using Job = ByteConvolution::Job;
using Bytes = hn::ScalableTag<std::uint8_t>;
using Sums = hn::ScalableTag<std::int32_t>;
using Reals = hn::ScalableTag<float>;

using Words = hn::ScalableTag<std::int16_t>;

// The sum of each two inputs times their signed weights. Highway 1.0 has neither this nor a dot product.
HWY_INLINE hn::Vec<Words> pairsOf(hn::Vec<Bytes> inputs, hn::Vec<Bytes> weights) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    return hn::Vec<Words>{_mm512_maddubs_epi16(inputs.raw, weights.raw)};
#elif HWY_TARGET == HWY_AVX2
    return hn::Vec<Words>{_mm256_maddubs_epi16(inputs.raw, weights.raw)};
#elif HWY_TARGET == HWY_SSE4 || HWY_TARGET == HWY_SSSE3
    return hn::Vec<Words>{_mm_maddubs_epi16(inputs.raw, weights.raw)};
#else
    const auto left = hn::BitCast(Words(), inputs);
    const auto right = hn::BitCast(Words(), weights);
    const auto low = hn::Set(Words(), 0xff);
    return hn::Add(hn::Mul(hn::And(left, low), hn::ShiftRight<8>(hn::ShiftLeft<8>(right))),
                   hn::Mul(hn::And(hn::ShiftRight<8>(left), low), hn::ShiftRight<8>(right)));
#endif
}

HWY_INLINE hn::Vec<Sums> addPairs(hn::Vec<Sums> sums, hn::Vec<Words> pairs) {
#if HWY_ARCH_ARM_A64 && HWY_TARGET != HWY_EMU128
    return hn::Vec<Sums>(vpadalq_s16(sums.raw, pairs.raw));
#else
    auto odd = hn::Zero(Sums());
    const auto even = hn::ReorderWidenMulAccumulate(Sums(), pairs, hn::Set(Words(), 1), sums, odd);
    return hn::RearrangeToOddPlusEven(even, odd);
#endif
}

// Adds each four inputs times their signed weights to a sum.
HWY_INLINE hn::Vec<Sums> addDots(hn::Vec<Sums> sums, hn::Vec<Bytes> inputs, hn::Vec<Bytes> weights) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
    // With the intrinsic, GCC 12 copies every sum to another register and back.
    asm("vpdpbusd %2, %1, %0" : "+v"(sums.raw) : "v"(inputs.raw), "v"(weights.raw));
    return sums;
#else
    return addPairs(sums, pairsOf(inputs, weights));
#endif
}

/// Turns sums into the bytes of the output.
template <bool Adds> struct Finish {
    const float* scales;
    const float* biases;
    const float* addedScales;
    std::uint8_t* out;
    std::ptrdiff_t channels;
    const std::uint8_t* added;
    /// For each pixel.
    const int* addedOffsets;

    HWY_INLINE void operator()(hn::Vec<Sums> sums, std::ptrdiff_t pixel, std::ptrdiff_t channel) const {
        const Reals d;
        const hn::Rebind<std::uint8_t, Reals> bytes;
        auto value =
            hn::Add(hn::Mul(hn::ConvertTo(d, sums), hn::LoadU(d, scales + channel)), hn::LoadU(d, biases + channel));
        if constexpr (Adds) {
            const auto other = hn::PromoteTo(Sums(), hn::LoadU(bytes, added + addedOffsets[pixel] + channel));
            value = hn::Add(value, hn::Mul(hn::ConvertTo(d, other), hn::LoadU(d, addedScales + channel)));
        }
        std::uint8_t* place = out + pixel * channels + channel;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
        // Highway 1.0.3's TruncateTo() gives the wrong bytes where there is a dot product.
        const __m512i whole = _mm512_maskz_cvtps_epi32(0xffff, hn::Max(value, hn::Zero(d)).raw);
        hn::StoreU(hn::Vec<decltype(bytes)>{_mm512_maskz_cvtusepi32_epi8(0xffff, whole)}, bytes, place);
#elif HWY_TARGET == HWY_AVX2
        // Packing saturates, in fewer steps than Highway takes.
        const __m256i whole = _mm256_cvtps_epi32(hn::Min(value, hn::Set(d, 255)).raw);
        const __m128i words = _mm_packs_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1));
        hn::StoreU(hn::Vec<decltype(bytes)>{_mm_packus_epi16(words, words)}, bytes, place);
#else
        // Adding 2^23 rounds it, and leaves the whole number in the lowest byte.
        value = hn::Add(hn::Clamp(value, hn::Zero(d), hn::Set(d, 255)), hn::Set(d, 0x1p23F));
        hn::StoreU(hn::TruncateTo(bytes, hn::BitCast(hn::RebindToUnsigned<Reals>(), value)), bytes, place);
#endif
    }
};

template <bool Adds> Finish<Adds> finishOf(const Job& job) {
    thread_local Buffer<int> memory;
    int* offsets = memory.reserve(Adds ? job.rows * job.out.width : 0);
    const int coarser = job.added.width < job.out.width ? 1 : 0;
    for (int y = 0; Adds && y < job.rows; ++y) {
        for (int x = 0; x < job.out.width; ++x) {
            offsets[y * job.out.width + x] =
                static_cast<int>(job.added.at(x >> coarser, (job.top + y) >> coarser) - job.added.data);
        }
    }
    return {job.layer.scales.data(),
            job.layer.biases.data(),
            job.layer.addedScales.data(),
            job.out.at(0, job.top),
            job.out.channels,
            job.added.data,
            offsets};
}

template <bool Adds> struct Quads {
    using Value = std::uint8_t;
    using Tag = Bytes;
    static constexpr std::ptrdiff_t kValuesPerLane = 4;
    static constexpr int kTileRows = 6;

    // AVX-512's tiles span several blocks of columns, and nearly all of its processors have the dot product.
#if !HWY_ARCH_X86 || HWY_TARGET > HWY_AVX3
    struct ShortSum {
        hn::Vec<Words> value;

        HWY_INLINE ShortSum() : value(hn::Zero(Words())) {}
        HWY_INLINE void start(const ShortRuns::Run& run, std::size_t column) {
            value = hn::LoadU(Words(), &run.starts[column % kColumnBlock * 2]);
        }
        HWY_INLINE void add(hn::Vec<Bytes> inputs, hn::Vec<Bytes> weights) {
#if HWY_TARGET == HWY_AVX2
            // With intrinsics, GCC 12 makes all the products first, and so runs out of registers.
            __m256i pairs;
            asm("vpmaddubsw %3, %2, %1; vpaddw %1, %0, %0"
                : "+x"(value.raw), "=x"(pairs)
                : "x"(inputs.raw), "x"(weights.raw));
#else
            value = hn::Add(value, pairsOf(inputs, weights));
#endif
        }
    };
#endif

    struct Sum {
        hn::Vec<Sums> value;

        HWY_INLINE Sum() : value(hn::Zero(Sums())) {}
        HWY_INLINE void add(hn::Vec<Bytes> inputs, hn::Vec<Bytes> weights) { value = addDots(value, inputs, weights); }
        HWY_INLINE void add(const auto& part) { value = addPairs(value, part.value); }
    };

    Finish<Adds> finish;
    int firstChannel;
    const ShortRuns* runs;

    [[nodiscard]] std::span<const ShortRuns::Run> runsOf(int column) const {
        return runs[(firstChannel + column) / kColumnBlock].runs;
    }

    static HWY_INLINE hn::Vec<Bytes> broadcast(const std::uint8_t* values) {
        std::int32_t quad = 0;
        std::memcpy(&quad, values, sizeof quad);
        return hn::BitCast(Bytes(), hn::Set(Sums(), quad));
    }
    HWY_INLINE void store(Sum sum, int row, int column) const {
        const std::size_t channel = firstChannel + column;
        if constexpr (HasShortSums<Quads>) {
            sum.value =
                hn::Sub(sum.value, hn::LoadU(Sums(), &runs[channel / kColumnBlock].excess[channel % kColumnBlock]));
        }
        finish(sum.value, row, static_cast<std::ptrdiff_t>(channel));
    }
};

// The rows of the input that the job's windows cover, with the padding around them.
FeatureMap paddedInput(const Job& job) {
    const FeatureMap& in = job.in;
    const int margin = job.layer.kernel / 2;
    FeatureMap padded{in.at(0, std::ptrdiff_t{job.top} * job.layer.stride), in.width + 2 * margin,
                      (job.rows - 1) * job.layer.stride + job.layer.kernel, in.channels};
    if (margin > 0) {
        thread_local Buffer<std::uint8_t> memory;
        padded.data = memory.reserve(std::ptrdiff_t{padded.width} * padded.height * in.channels);
        for (int y = 0; y < padded.height; ++y) {
            std::uint8_t* end = padded.at(0, y);
            if (const int row = job.top * job.layer.stride + y - margin; row >= 0 && row < in.height) {
                std::fill(end, padded.at(margin, y), in.zero);
                end = std::copy(in.at(0, row), in.at(0, row + 1), padded.at(margin, y));
            }
            std::fill(end, padded.at(0, y + 1), in.zero);
        }
    }
    return padded;
}

template <bool Adds> void dense(const Job& job) {
    const FeatureMap in = paddedInput(job);
    const int kernel = job.layer.kernel;
    const int step = job.layer.stride * in.channels;
    thread_local std::vector<int> starts;
    thread_local std::vector<int> terms;
    starts.resize(static_cast<std::size_t>(job.rows) * job.out.width);
    for (int y = 0, *start = starts.data(), width = job.out.width; y < job.rows; ++y) {
        for (int x = 0; x < width; ++x) {
            *start++ = (y * in.width + x) * step;
        }
    }
    terms.clear();
    for (int y = 0; y < kernel; ++y) {
        for (int input = 0; input < kernel * in.channels; input += 4) {
            terms.push_back(y * in.width * in.channels + input);
        }
    }
    const Finish<Adds> finish = finishOf<Adds>(job);
    const auto* weights = reinterpret_cast<const std::uint8_t*>(job.weights);
    for (int first = 0; first < job.out.channels; first += job.panel) {
        Product<Quads<Adds>>{{in.data, starts, terms},
                             weights + first * terms.size() * 4,
                             job.panel * std::ptrdiff_t{4},
                             {finish, first, job.runs}}
            .run(job.panel);
    }
}

// Four rows of the input are interleaved, so that a lane holds a column of a window, and each is used by several.
template <int Kernel> void depthwise(const Job& job) {
    constexpr int kQuads = (Kernel + 3) / 4;
    const Bytes d;
    const FeatureMap in = job.in;
    const std::ptrdiff_t channels = in.channels;
    const std::ptrdiff_t length = in.width * channels;
    const std::ptrdiff_t margin = 4 * channels * (Kernel / 2);
    const std::ptrdiff_t pitch = roundUp(4 * (length + kMaxVectorBytes) + 2 * margin, kMaxVectorBytes);
    thread_local Buffer<std::uint8_t> memory;
    std::uint8_t* columns = memory.reserve(kQuads * pitch + length);
    std::uint8_t* padding = columns + kQuads * pitch;
    std::fill_n(padding, length, in.zero);
    for (int quad = 0; quad < kQuads; ++quad) {
        std::fill_n(columns + quad * pitch, margin, in.zero);
    }
    const Finish<false> finish = finishOf<false>(job);
    const std::ptrdiff_t width = job.out.width;
    const std::ptrdiff_t step = 4 * channels * job.layer.stride;
    for (int y = 0; y < job.rows; ++y) {
        for (int quad = 0; quad < kQuads; ++quad) {
            std::array<const std::uint8_t*, 4> rows{};
            for (int i = 0; i < 4; ++i) {
                const int row = (job.top + y) * job.layer.stride + 4 * quad + i - Kernel / 2;
                rows[i] = row >= 0 && row < in.height && 4 * quad + i < Kernel ? in.at(0, row) : padding;
            }
            std::uint8_t* out = columns + quad * pitch + margin;
            for (std::ptrdiff_t i = 0; i < length; i += std::ptrdiff_t{4} * kLanes) {
                hn::StoreInterleaved4(hn::LoadU(d, rows[0] + i), hn::LoadU(d, rows[1] + i), hn::LoadU(d, rows[2] + i),
                                      hn::LoadU(d, rows[3] + i), d, out + 4 * i);
            }
            std::fill_n(out + 4 * length, margin, in.zero);
        }
        for (std::ptrdiff_t channel = 0; channel < channels; channel += kLanes) {
            hn::Vec<Bytes> weights[kQuads * Kernel]; // NOLINT(modernize-avoid-c-arrays): as in Product
#pragma GCC unroll 10
            for (int tap = 0; tap < kQuads * Kernel; ++tap) {
                weights[tap] =
                    hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(job.weights) + 4 * (tap * channels + channel));
            }
            for (std::ptrdiff_t x = 0; x < width; ++x) {
                const std::uint8_t* window = columns + x * step + 4 * channel;
                auto sums = hn::Zero(Sums());
#pragma GCC unroll 10
                for (int tap = 0; tap < kQuads * Kernel; ++tap) {
                    sums = addDots(sums, hn::LoadU(d, window + tap / Kernel * pitch + 4 * channels * (tap % Kernel)),
                                   weights[tap]);
                }
                finish(sums, y * width + x, channel);
            }
        }
    }
}

} // namespace

void convolutionKernel(const Job& job) {
    if (job.layer.depthwise != 0) {
        (job.layer.kernel == 3 ? depthwise<3> : depthwise<5>)(job);
    } else {
        (job.layer.added != 0 ? dense<true> : dense<false>)(job);
    }
}

} // namespace fctf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fctf {
namespace {

int panelFor(int outputs) {
    int panel = 4 * kColumnBlock;
    while (outputs % panel != 0) {
        panel -= kColumnBlock;
    }
    return panel;
}

} // namespace

HWY_EXPORT(convolutionKernel);

ByteConvolution::ByteConvolution(ByteLayer layer, int inputs)
    : layer_(std::move(layer)), panel_(panelFor(layer_.outputs())) {
    const std::ptrdiff_t kernel = layer_.kernel;
    const std::ptrdiff_t outputs = layer_.outputs();
    const std::ptrdiff_t row = layer_.depthwise != 0 ? kernel : kernel * inputs;
    const std::ptrdiff_t quadsInRow = (row + 3) / 4;
    std::int8_t* packed = packed_.reserve(4 * outputs * kernel * quadsInRow);
    const std::int8_t* weight = layer_.weights.data();
    for (std::ptrdiff_t output = 0; output < outputs; ++output) {
        const std::ptrdiff_t inPanel = output % panel_;
        for (std::ptrdiff_t y = 0; y < kernel; ++y) {
            for (std::ptrdiff_t i = 0; i < row; ++i) {
                const std::ptrdiff_t place =
                    layer_.depthwise != 0
                        ? 4 * ((y / 4 * kernel + i) * outputs + output) + y % 4
                        : 4 * ((output - inPanel) * kernel * quadsInRow + (y * quadsInRow + i / 4) * panel_ + inPanel) +
                              i % 4;
                packed[place] = *weight++;
            }
        }
    }
    const std::ptrdiff_t terms = kernel * quadsInRow;
    for (std::ptrdiff_t output = 0; layer_.depthwise == 0 && output < outputs; output += kColumnBlock) {
        const std::ptrdiff_t inPanel = output % panel_;
        runs_.emplace_back(packed + 4 * ((output - inPanel) * terms + inPanel), terms, std::ptrdiff_t{4} * panel_);
    }
}

void ByteConvolution::run(const FeatureMap& in, const FeatureMap& added, const FeatureMap& out, int top,
                          int rows) const {
    HWY_DYNAMIC_DISPATCH(convolutionKernel)({layer_, packed_.data(), runs_.data(), panel_, in, added, out, top, rows});
}

} // namespace fctf
#endif
