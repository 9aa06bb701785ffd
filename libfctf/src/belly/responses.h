#pragma once

#include <cstdint>
#include <span>

#include "belly/pose_feature.h"

namespace fctf {

/// A window's means are taken in eighths of a response.
inline constexpr int kMeanBits = 3;

/// Writes a feature's response, from 0 to kMaxResponse, at each of `cells`; `placed[cell]` is its place there.
void respond(const BodyMaps& maps, FeatureKind kind, const PlacedFeature* placed, std::span<const std::uint16_t> cells,
             std::uint8_t* responses);

} // namespace fctf
