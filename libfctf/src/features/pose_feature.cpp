#include "pose_feature.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "geometry.h"

namespace fctf {
namespace {

// The direction from the head to a belly on its right, to the nearest eighth of a turn.
int eighthsOfTurn(const Point& belly) {
    constexpr double kTanSixteenth = 0.41421356237309503;
    const double rise = std::abs(belly.y);
    const int eighths =
        static_cast<int>(rise > kTanSixteenth * belly.x) + static_cast<int>(kTanSixteenth * rise > belly.x);
    return belly.y < 0 ? -eighths : eighths;
}

struct Extent {
    int first;
    int size;
};

/// The part of the maps that windows may use, in cells.
struct Area {
    int side;
    double cellsPerRadius;
    int headX;
    int headY;
};

// A window that would leave the area slides back in, so that it keeps its size.
Extent extentOf(double centre, double size, const Area& area, int headAt) {
    const int cells =
        std::clamp(static_cast<int>(std::lround(size * area.cellsPerRadius)), kMinWindowSide, kMaxWindowSide);
    const int first = headAt + static_cast<int>(std::lround(centre * area.cellsPerRadius - cells / 2.0));
    return {std::clamp(first, 0, area.side - cells), cells};
}

PlacedWindow placeWindow(const Window& window, const Point& belly, bool mirrored, const Area& area) {
    const Basis basis = basisOf(window.frame, belly);
    const double u = static_cast<double>(window.x) / kFrameUnits;
    const double v = static_cast<double>(window.y) / kFrameUnits;
    const double scale = basis.windowScale / kFrameUnits;
    const Extent x = extentOf(basis.origin.x + u * basis.x.x + v * basis.y.x, window.width * scale, area, area.headX);
    const Extent y = extentOf(basis.origin.y + u * basis.x.y + v * basis.y.y, window.height * scale, area, area.headY);
    const int left = mirrored ? area.side - x.first - x.size : x.first;
    return {static_cast<std::uint16_t>(y.first * WindowMaps::kStride + left), static_cast<std::uint8_t>(x.size),
            static_cast<std::uint8_t>(y.size)};
}

int edgeMapsOf(FeatureKind kind) {
    return kind >= FeatureKind::EdgeShare ? kVarianceMap : kEdgeMaps;
}

std::uint8_t placeMap(const PoseFeature& feature, const Window& window, const Point& belly, bool mirrored) {
    const int map = feature.map;
    if (map >= edgeMapsOf(feature.kind)) {
        return feature.map;
    }
    const bool turned = window.frame == Frame::HeadBelly && window.turnsEdges != 0;
    const int edge = map % kOrientations + (turned ? eighthsOfTurn(belly) : 0);
    const int seen = mirrored ? kOrientations / 2 - edge : edge;
    return static_cast<std::uint8_t>(map - map % kOrientations + (seen & (kOrientations - 1)));
}

std::uint8_t offsetResponse(int map, const Point& belly) {
    const std::array<double, 3> offsets{belly.x, belly.y + 2, distance({}, belly)};
    return static_cast<std::uint8_t>(std::clamp(static_cast<int>(16 * offsets[map % 3]), 0, kMaxResponse));
}

} // namespace

Basis basisOf(Frame frame, const Point& belly) {
    if (frame == Frame::Head) {
        return {{}, {2, 0}, {0, 2}, 2};
    }
    if (frame != Frame::HeadBelly) {
        return {belly, {4, 0}, {0, 4}, 4};
    }
    const double length = distance({}, belly);
    return {{belly.x / 2, belly.y / 2}, belly, {-2 * belly.y / length, 2 * belly.x / length}, (length + 2) / 2};
}

int PoseFeature::windowCount() const {
    const bool single = kind == FeatureKind::EdgeProportion || kind == FeatureKind::EdgeShare;
    return kind == FeatureKind::BellyOffset ? 0 : single ? 1 : 2;
}

bool PoseFeature::valid() const {
    const bool histograms = kind == FeatureKind::OrientationDistance || kind == FeatureKind::ShareDistance;
    return kind <= FeatureKind::ShareDistance && map < (histograms ? edgeMapsOf(kind) : kVarianceMap + 1) &&
           std::ranges::all_of(windows, [](const Window& window) { return window.frame <= Frame::FixedBelly; });
}

PlacedFeature place(const PoseFeature& feature, const BellyCell& cell) {
    const Point onTheRight{std::abs(cell.offset().x), cell.offset().y};
    PlacedFeature placed;
    if (feature.kind == FeatureKind::BellyOffset) {
        placed.maps[0] = offsetResponse(feature.map, onTheRight);
        return placed;
    }
    for (int i = 0; i < 2; ++i) {
        const Window& window = feature.windows[i];
        const bool mirrored = cell.column < 0 && window.frame != Frame::FixedBelly;
        const Point belly = mirrored ? onTheRight : cell.offset();
        placed.windows[i] =
            placeWindow(window, belly, mirrored, {kBodyCells, kBodyCellsPerRadius, kBodyHeadX, kBodyHeadY});
        placed.maps[i] = placeMap(feature, window, belly, mirrored);
    }
    return placed;
}

PlacedHeadFeature placeOnHead(const PoseFeature& feature, int side) {
    PlacedHeadFeature placed{feature.kind, {.maps = {feature.map, feature.map}}};
    for (int i = 0; i < 2; ++i) {
        Window window = feature.windows[i];
        window.frame = Frame::Head;
        placed.place.windows[i] = placeWindow(window, {}, false, {side, side / 4.0, side / 2, side / 2});
    }
    return placed;
}

std::string describeFeatures(std::span<const PoseFeature> features) {
    std::map<std::string, int> kinds;
    std::map<std::string, int> frames;
    for (const PoseFeature& feature : features) {
        ++kinds[kFeatureKindNames[static_cast<int>(feature.kind)]];
        for (int i = 0; i < feature.windowCount(); ++i) {
            ++frames[kFrameNames[static_cast<int>(feature.windows[i].frame)]];
        }
    }
    const auto tally = [](std::string text, const std::map<std::string, int>& counts) {
        for (const auto& [name, count] : counts) {
            text += (text.back() == ':' ? " " : ", ") + std::to_string(count) + ' ' + name;
        }
        return counts.empty() ? "" : text;
    };
    return tally("\nfeatures:", kinds) + tally("\nwindows, by frame:", frames);
}

} // namespace fctf
