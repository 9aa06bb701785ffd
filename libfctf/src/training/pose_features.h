#pragma once

#include "training/recipe.h"

namespace fctf {

/// One block's random features, of the kinds and frames that the recipe allows.
std::vector<PoseFeature> drawPoseFeatures(const BellyRecipe& recipe, Seed seed);

} // namespace fctf
