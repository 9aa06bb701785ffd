#pragma once

#include "recipe.h"

// Rough seconds of one core, for telling how much of a training is done. Only their ratios matter.
namespace fctf {

double effortOf(const HeadRecipe& recipe, int ferns);
double effortOf(const BellyRecipe& recipe, int ferns);
double effortOf(const NetworkRecipe& recipe);
double effortOf(const SvmRecipe& recipe, std::size_t cats);

} // namespace fctf
