#pragma once

#include "hierarchy.h"
#include "journal.h"
#include "judges/body_svm.h"
#include "recipe.h"
#include "views/collection.h"

namespace fctf {

/// Learns to tell the cats from the false alarms among the candidates that the model's levels are in doubt of.
BodySvmLevel trainBodySvm(const ModelData& model, const Collection& scenes, const BodySvmRecipe& recipe, Seed seed,
                          const Journal& journal);

} // namespace fctf
