#pragma once

#include "recipe.h"

namespace fctf {

/// One block's random features, of the kinds and frames that the recipe allows.
std::vector<PoseFeature> drawPoseFeatures(const FeatureRecipe& recipe, int count, Seed seed);

} // namespace fctf
