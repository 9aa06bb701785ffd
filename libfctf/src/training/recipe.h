#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "belly/pose_feature.h"
#include "boosting/booster.h"

namespace fctf {

// models/default.toml explains each setting.

struct HeadRecipe {
    BoostingRecipe boosting;
    int scenes = 0;
    int views = 0;
    int positives = 0;
    int negatives = 0;
    double tilt = 0;
    double missRate = 0;
    double rejectionLoss = 0;
};

struct BellyRecipe {
    BoostingRecipe boosting;
    int views = 0;
    double falseHeads = 0;
    double rejectionLoss = 0;
    std::vector<FeatureKind> kinds;
    std::vector<Frame> frames;
    bool turnEdges = false;
};

struct Recipe {
    std::string name;
    double setAside = 0;
    HeadRecipe head;
    BellyRecipe belly;
};

/// The default recipe with the settings of `toml` in place of its own. Throws an Error that starts with `name`.
Recipe parseRecipe(std::string_view toml, const std::string& name);

/// `default`, `quick`, or a file.
Recipe loadRecipe(const std::string& nameOrFile);

} // namespace fctf
