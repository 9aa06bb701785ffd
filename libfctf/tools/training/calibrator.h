#pragma once

#include <span>

#include "hierarchy.h"
#include "recipe.h"
#include "views/collection.h"

namespace fctf {

struct Outcome {
    Candidate candidate;
    bool isCat = false;
};

/// Sets the constant and the terms' weights by logistic regression, with a slight pull towards 0 that keeps them
/// finite when the classes are apart.
void fitWeights(std::span<const Outcome> outcomes, Calibration& calibration);

/// Fits the score to the alarms that the levels raise on scenes that they have not learnt from. With a true-positive
/// rate in the recipe, it is then shifted so that a threshold of a half finds that share of their cats.
Calibration calibrate(const ModelData& model, const Collection& unseen, const Recipe& recipe, Seed seed);

} // namespace fctf
