#include "levels/pose_features.h"

#include <algorithm>

namespace fctf {
namespace {

Window drawWindow(const FeatureRecipe& recipe, Random& random) {
    Window window{.frame = random.among(recipe.frames)};
    // The belly frame is twice the size of the others, and most of what matters lies near its middle.
    const double unit =
        window.frame == Frame::Belly || window.frame == Frame::FixedBelly ? kFrameUnits / 2.0 : kFrameUnits;
    const double reach = random.between(0.3, 1) * (kFrameUnits - 1);
    window.x = static_cast<std::int8_t>(random.within(reach));
    window.y = static_cast<std::int8_t>(random.within(reach));
    const double side = random.logBetween(0.25, 1.3) * unit;
    window.width = cv::saturate_cast<std::uint8_t>(side * random.logBetween(0.65, 1.5));
    window.height = cv::saturate_cast<std::uint8_t>(side * random.logBetween(0.65, 1.5));
    window.turnsEdges = window.frame == Frame::HeadBelly && recipe.turnEdges && random.chance(0.5) ? 1 : 0;
    return window;
}

int drawMap(FeatureKind kind, Random& random) {
    if (kind >= FeatureKind::EdgeShare) {
        return random.below(kind == FeatureKind::EdgeShare ? kVarianceMap + 1 : kVarianceMap);
    }
    const bool edges =
        kind == FeatureKind::OrientationDistance || random.chance(kind == FeatureKind::EdgeProportion ? 0.6 : 0.3);
    return edges ? random.below(kEdgeMaps) : kEdgeMaps + random.below(kTextureMaps);
}

} // namespace

std::vector<PoseFeature> drawPoseFeatures(const FeatureRecipe& recipe, int count, Seed seed) {
    Random random(seed);
    std::vector<PoseFeature> features(count);
    for (PoseFeature& feature : features) {
        // There are only three different offsets, so few need drawing.
        do {
            feature.kind = random.among(recipe.kinds);
        } while (feature.kind == FeatureKind::BellyOffset && random.chance(0.9));
        feature.map = static_cast<std::uint8_t>(drawMap(feature.kind, random));
        feature.windows = {drawWindow(recipe, random), drawWindow(recipe, random)};
    }
    // Runs of one kind are quicker to compute.
    std::ranges::stable_sort(features, {}, &PoseFeature::kind);
    return features;
}

} // namespace fctf
