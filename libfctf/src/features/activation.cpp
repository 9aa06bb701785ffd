#include "activation.h"

#include "patch_network.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "activation.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fctf::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void activateKernel(const Layer& layer, const std::int32_t* sums, int pixels, std::int16_t* activations) {
    const hn::ScalableTag<float> floats;
    const hn::RebindToSigned<decltype(floats)> ints;
    const hn::Rebind<std::int16_t, decltype(floats)> words;
    const std::size_t outputs = layer.shape.outputs;
    const auto highest = hn::Set(floats, kMaxActivation * kUnit);
    for (std::size_t output = 0; output < outputs; output += hn::Lanes(floats)) {
        const auto scale = hn::LoadU(floats, &layer.scales[output]);
        const auto bias = hn::Mul(hn::LoadU(floats, &layer.biases[output]), hn::Set(floats, kUnit));
        for (std::size_t i = output; i < pixels * outputs; i += outputs) {
            const auto value = hn::Add(hn::Mul(hn::ConvertTo(floats, hn::LoadU(ints, sums + i)), scale), bias);
            hn::StoreU(hn::DemoteTo(words, hn::NearestInt(hn::Clamp(value, hn::Zero(floats), highest))), words,
                       activations + i);
        }
    }
}

} // namespace fctf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fctf {

HWY_EXPORT(activateKernel);

void activate(const Layer& layer, const std::int32_t* sums, int pixels, std::int16_t* activations) {
    HWY_DYNAMIC_DISPATCH(activateKernel)(layer, sums, pixels, activations);
}

} // namespace fctf
#endif
