#include "effort.h"

namespace fctf {
namespace {

// `sampling(learnt)` is the effort of drawing the samples of the block that follows so many ferns.
template <typename Sampling> double boostingEffort(const BoostingRecipe& recipe, int ferns, const Sampling& sampling) {
    double effort = 0;
    for (int learnt = 0; learnt < ferns; learnt += recipe.blockAfter(learnt)) {
        effort += sampling(learnt);
    }
    return effort + 0.5e-9 * ferns * (recipe.depth + 1) * std::min(recipe.candidates, recipe.features) * recipe.draws;
}

} // namespace

double effortOf(const HeadRecipe& recipe, int ferns) {
    const bool windows = recipe.lattice.maps == MapKind::Binary;
    return boostingEffort(recipe.boosting, ferns, [&](int learnt) {
        return (windows ? 10e-3 : 0.9e-3) * recipe.scenesAfter(learnt) + (windows ? 600e-6 : 150e-6) * recipe.views +
               (windows ? 15e-9 : 3e-9) * recipe.boosting.features * (recipe.positives + recipe.negatives);
    });
}

double effortOf(const BellyRecipe& recipe, int ferns) {
    return boostingEffort(recipe.boosting, ferns, [&](int learnt) {
        return recipe.views * (300e-6 + 0.5e-6 * learnt * recipe.boosting.depth + 30e-9 * recipe.boosting.features);
    });
}

double effortOf(const NetworkRecipe& recipe) {
    double view = recipe.layers.empty() ? 0 : 50e-6;
    for (const Convolution& layer : convolutionsOf(recipe.layers)) {
        view += 33e-12 * layer.outputSize() * layer.depth();
    }
    return view * kNetworkBatch * recipe.steps;
}

double effortOf(const SvmRecipe& recipe, std::size_t cats) {
    const int turns = recipe.uses(Transformation::Rotation) ? 2 * recipe.turns + 1 : 1;
    const int all =
        turns * (recipe.uses(Transformation::Mirror) ? 2 : 1) * (recipe.uses(Transformation::Shift) ? 5 : 1);
    const double pass =
        40e-6 * (static_cast<double>(cats) + recipe.falseHeads) * (recipe.copies > 0 ? recipe.copies : all);
    return recipe.loss == SvmLoss::None ? 0 : pass * std::min(recipe.passes, 10);
}

} // namespace fctf
