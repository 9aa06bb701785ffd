#pragma once

#include "hierarchy.h"
#include "journal.h"
#include "judges/body_svm.h"
#include "looks/lessons.h"
#include "recipe.h"
#include "views/collection.h"

namespace fctf {

/// Learns to tell the cats from the false alarms among the candidates that the model's levels are in doubt of.
BodySvmLevel trainBodySvm(const ModelData& model, const Collection& scenes, const BodySvmRecipe& recipe, Seed seed,
                          const Journal& journal);

/// The looks of the weakest cats and the strongest false alarms that the model finds in so many views.
StrangersLevel findStrangers(const ModelData& model, const Collection& scenes, int views, Seed seed);

} // namespace fctf
