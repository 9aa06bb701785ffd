#pragma once

#include <cstdint>
#include <span>

#include "pose_feature.h"

namespace fctf {

/// A window's means are taken in eighths of a response.
inline constexpr int kMeanBits = 3;
/// The response of an edge share for one edge in each cell. Few windows have the eight that would clip it.
inline constexpr int kShareScale = 16;

/// Writes a feature's response, from 0 to kMaxResponse, at each of `cells`; `placed[cell]` is its place there.
void respond(const WindowMaps& maps, FeatureKind kind, const PlacedFeature* placed,
             std::span<const std::uint16_t> cells, std::uint8_t* responses);

/// Likewise for one placed feature, with its windows moved by each of `shifts` corners.
void respondShifted(const WindowMaps& maps, FeatureKind kind, const PlacedFeature& placed,
                    std::span<const std::uint16_t> shifts, std::uint8_t* responses);

} // namespace fctf
