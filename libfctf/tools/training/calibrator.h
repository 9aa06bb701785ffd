#pragma once

#include <span>

#include "hierarchy.h"
#include "recipe.h"
#include "views/collection.h"

namespace fctf {

struct Outcome {
    Calibration::Inputs inputs{};
    bool isCat = false;
};

/// Logistic regression, with a slight pull towards 0 that keeps it finite when the classes are apart.
Calibration::Inputs fitWeights(std::span<const Outcome> outcomes);

/// Fits the score to the alarms that the levels raise on scenes that they have not learnt from. With a true-positive
/// rate in the recipe, it is then shifted so that a threshold of a half finds that share of their cats.
Calibration calibrate(ModelData model, const Collection& unseen, const Recipe& recipe, Seed seed);

} // namespace fctf
