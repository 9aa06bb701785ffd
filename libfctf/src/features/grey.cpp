#include "grey.h"

#include <algorithm>
#include <array>

#include "parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "grey.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// These loops are plain enough for the compiler to vectorise, once for each instruction set.
HWY_BEFORE_NAMESPACE();
namespace fctf::HWY_NAMESPACE {
namespace {

using Component = BasicComponent<const std::uint8_t>;

template <typename Stride>
HWY_INLINE void unpack(const std::uint8_t* HWY_RESTRICT in, Stride stride, const Component& component, int width,
                       std::uint8_t* HWY_RESTRICT out) {
    const int dropped = component.shift + component.depth - 8;
    const bool bigEndian = component.bigEndian;
    if (component.depth == 8) {
        for (std::ptrdiff_t x = 0; x < width; ++x) {
            out[x] = in[x * stride];
        }
    } else {
        for (std::ptrdiff_t x = 0; x < width; ++x) {
            out[x] = static_cast<std::uint8_t>(readWord(in + x * stride, bigEndian) >> dropped);
        }
    }
}

// The top 8 bits of one row's samples, side by side: in place if they are stored so, or else in `spare`.
const std::uint8_t* rowOf(const Component& component, int y, int width, std::uint8_t* spare) {
    const std::uint8_t* in = component.data + y * component.rowStride;
    switch (component.sampleStride) {
    case 1:
        return in;
    case 2:
        unpack(in, std::integral_constant<int, 2>(), component, width, spare);
        break;
    case 3:
        unpack(in, std::integral_constant<int, 3>(), component, width, spare);
        break;
    case 4:
        unpack(in, std::integral_constant<int, 4>(), component, width, spare);
        break;
    default:
        unpack(in, component.sampleStride, component, width, spare);
    }
    return spare;
}

// BT.601 weights, as in the JPEG files that models learn from.
void mixLuma(const std::uint8_t* red, const std::uint8_t* green, const std::uint8_t* blue, int width,
             std::uint8_t* HWY_RESTRICT out) {
    for (int x = 0; x < width; ++x) {
        out[x] = static_cast<std::uint16_t>(77 * red[x] + 150 * green[x] + 29 * blue[x] + 128) >> 8;
    }
}

} // namespace

void greyKernel(const ImageView& image, int first, int rows, std::uint8_t* grey, std::ptrdiff_t stride) {
    thread_local Buffer<std::uint8_t> scratch;
    std::uint8_t* spare = scratch.reserve(3 * stride);
    const int width = image.width;
    for (int y = first; y < first + rows; ++y) {
        std::uint8_t* out = grey + y * stride;
        if (image.colourSpace == ColourSpace::Rgb) {
            const auto& [red, green, blue] = image.components;
            mixLuma(rowOf(red, y, width, spare), rowOf(green, y, width, spare + stride),
                    rowOf(blue, y, width, spare + 2 * stride), width, out);
        } else if (const std::uint8_t* luma = rowOf(image.components[0], y, width, out); luma != out) {
            std::copy_n(luma, width, out);
        }
    }
}

} // namespace fctf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fctf {

HWY_EXPORT(greyKernel);

GreyView toGrey(const ImageView& image, Buffer<std::uint8_t>& storage) {
    checkLayout(image, componentsOfGrey(image));
    const auto& first = image.components[0];
    if (componentsOfGrey(image) == 1 && first.sampleStride == 1) {
        return {first.data, image.width, image.height, first.rowStride};
    }
    return copyAsGrey(image, storage);
}

GreyView copyAsGrey(const ImageView& image, Buffer<std::uint8_t>& storage) {
    const std::ptrdiff_t stride = roundUp(image.width, kMaxVectorBytes);
    std::uint8_t* grey = storage.reserve(stride * image.height);
    forBands(image.width, image.height, [&](int first, int rows) {
        HWY_DYNAMIC_DISPATCH(greyKernel)(image, first, rows, grey, stride);
    });
    return {grey, image.width, image.height, stride};
}

} // namespace fctf
#endif
