#include "belly/pose_feature.h"

#include <algorithm>
#include <cmath>

#include "geometry/closeness.h"

namespace fctf {
namespace {

/// A frame for a belly on the right of the head, in head radii from the head's centre.
struct Basis {
    Point origin;
    Point x;
    Point y;
    double windowScale = 0;
};

Basis basisOf(Frame frame, const Point& belly) {
    if (frame == Frame::Head) {
        return {{}, {2, 0}, {0, 2}, 2};
    }
    if (frame == Frame::Belly) {
        return {belly, {4, 0}, {0, 4}, 4};
    }
    const double length = distance({}, belly);
    return {{belly.x / 2, belly.y / 2}, belly, {-2 * belly.y / length, 2 * belly.x / length}, (length + 2) / 2};
}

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

// A window that would leave the maps slides back in, so that it keeps its area.
Extent extentOf(double centre, double size, int headAt) {
    const int cells =
        std::clamp(static_cast<int>(std::lround(size * kBodyCellsPerRadius)), kMinWindowSide, kMaxWindowSide);
    const int first = headAt + static_cast<int>(std::lround(centre * kBodyCellsPerRadius - cells / 2.0));
    return {std::clamp(first, 0, kBodyCells - cells), cells};
}

PlacedWindow placeWindow(const Window& window, const Point& belly, bool mirrored) {
    const Basis basis = basisOf(window.frame, belly);
    const double u = static_cast<double>(window.x) / kFrameUnits;
    const double v = static_cast<double>(window.y) / kFrameUnits;
    const double scale = basis.windowScale / kFrameUnits;
    const Extent x = extentOf(basis.origin.x + u * basis.x.x + v * basis.y.x, window.width * scale, kBodyHeadX);
    const Extent y = extentOf(basis.origin.y + u * basis.x.y + v * basis.y.y, window.height * scale, kBodyHeadY);
    const int left = mirrored ? kBodyCells - x.first - x.size : x.first;
    return {static_cast<std::uint16_t>(y.first * BodyMaps::kStride + left), static_cast<std::uint8_t>(x.size),
            static_cast<std::uint8_t>(y.size)};
}

std::uint8_t placeMap(int map, const Window& window, const Point& belly, bool mirrored) {
    if (map >= kEdgeMaps) {
        return static_cast<std::uint8_t>(map);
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

bool PoseFeature::valid() const {
    const int maps = kind == FeatureKind::OrientationDistance ? kEdgeMaps : kFirstGreyBin;
    return kind <= FeatureKind::BellyOffset && map < maps &&
           std::ranges::all_of(windows, [](const Window& window) { return window.frame <= Frame::HeadBelly; });
}

PlacedFeature place(const PoseFeature& feature, const BellyCell& cell) {
    const bool mirrored = cell.column < 0;
    const Point belly{std::abs(cell.offset().x), cell.offset().y};
    PlacedFeature placed;
    if (feature.kind == FeatureKind::BellyOffset) {
        placed.maps[0] = offsetResponse(feature.map, belly);
        return placed;
    }
    for (int i = 0; i < 2; ++i) {
        placed.windows[i] = placeWindow(feature.windows[i], belly, mirrored);
        placed.maps[i] = placeMap(feature.map, feature.windows[i], belly, mirrored);
    }
    return placed;
}

} // namespace fctf
