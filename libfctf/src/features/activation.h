#pragma once

#include <cstdint>

#include "patch_network.h"

namespace fctf {

/// Turns `pixels` rows of a hidden layer's weighted sums into the next layer's inputs.
void activate(const Layer& layer, const std::int32_t* sums, int pixels, std::int16_t* activations);

} // namespace fctf
