#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "window_maps.h"

namespace fctf {

/// Belly cells are squares of half a head radius.
inline constexpr int kBellyCellsPerRadius = 2;

/// A place for the belly. Cell (0, 0) has its top left corner on the head's centre.
struct BellyCell {
    std::int8_t column = 0;
    std::int8_t row = 0;

    /// From the head's centre to the cell's, in head radii.
    [[nodiscard]] Point offset() const {
        return {(column + 0.5) / kBellyCellsPerRadius, (row + 0.5) / kBellyCellsPerRadius};
    }

    bool operator==(const BellyCell&) const = default;
};

/// The reference frames of the paper's Figure 9. Each is mirrored when the belly is left of the head, but for
/// the last, which is the belly frame of a detector that must not know where the head is.
enum class Frame : std::uint8_t { Head, Belly, HeadBelly, FixedBelly };

/// A frame's centre and half sides, in head radii from the head's centre, before any mirroring.
struct Basis {
    Point origin;
    Point x;
    Point y;
    double windowScale = 0;
};

Basis basisOf(Frame frame, const Point& belly);

enum class FeatureKind : std::uint8_t {
    /// The mean of one map over the first window.
    EdgeProportion,
    /// The L1 distance between two windows' orientation histograms, at the scale of `map`.
    OrientationDistance,
    /// The L1 distance between two windows' grey histograms.
    GreyDistance,
    /// The mean of one map over the first window, minus that over the second.
    ProportionDifference,
    /// How far the belly is beside, below or away from the head, as `map` modulo 3 says. It lets a fern
    /// judge near and far bellies differently.
    BellyOffset,
    /// On binary maps, the paper's edge proportion: the share of the first window's varying pixels that have the
    /// edge `map`. With kVarianceMap, the share of its pixels that vary.
    EdgeShare,
    /// On binary maps, the L1 distance between two windows' orientation histograms, each adding up to 1.
    ShareDistance,
};

/// As recipes spell them.
inline constexpr std::array kFrameNames{"head", "belly", "head-belly", "fixed-belly"};
inline constexpr std::array kFeatureKindNames{"edge-proportion",       "orientation-distance", "grey-distance",
                                              "proportion-difference", "belly-offset",         "edge-share",
                                              "share-distance"};

inline constexpr int kVarianceMap = kBinaryScales * kOrientations;

inline constexpr int kFrameUnits = 128;

/// In 128ths of the frame's half size, from its centre.
struct Window {
    Frame frame = Frame::Head;
    std::int8_t x = 0;
    std::int8_t y = 0;
    std::uint8_t width = 0;
    std::uint8_t height = 0;
    /// In the head-belly frame, whether edge orientations turn with it.
    std::uint8_t turnsEdges = 0;

    bool operator==(const Window&) const = default;
};

/// A pose-indexed feature: the pose says where its windows lie and which edges it counts.
struct PoseFeature {
    FeatureKind kind = FeatureKind::EdgeProportion;
    std::uint8_t map = 0;
    std::array<Window, 2> windows{};

    [[nodiscard]] bool valid() const;
    /// How many of its windows it reads.
    [[nodiscard]] int windowCount() const;

    bool operator==(const PoseFeature&) const = default;
};

/// A window on the body maps.
struct PlacedWindow {
    /// The index of its top left corner.
    std::uint16_t corner = 0;
    std::uint8_t width = 0;
    std::uint8_t height = 0;
};

/// The base feature that a pose-indexed feature stands for at one belly cell.
struct PlacedFeature {
    std::array<PlacedWindow, 2> windows{};
    /// The map that each window reads. For orientation histograms, the first bins to be compared; for a
    /// belly offset, the response itself.
    std::array<std::uint8_t, 2> maps{};
};

PlacedFeature place(const PoseFeature& feature, const BellyCell& cell);

struct PlacedHeadFeature {
    FeatureKind kind = FeatureKind::EdgeProportion;
    PlacedFeature place;
};

/// For the first level, where there is no belly: in a head frame of `side` cells at the maps' top left.
PlacedHeadFeature placeOnHead(const PoseFeature& feature, int side);

/// How many there are of each kind, and of their windows in each frame.
std::string describeFeatures(std::span<const PoseFeature> features);

} // namespace fctf
