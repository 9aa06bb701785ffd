#pragma once

#include <functional>

#include "hierarchy.h"
#include "journal.h"
#include "recipe.h"
#include "views/scene.h"

namespace fctf {

/// Pictures at their own size, as detection will see them. Each is read when it is wanted, as they may be large.
struct Originals {
    std::size_t count = 0;
    std::function<Scene(std::size_t)> read;
};

/// Teaches a model a few pictures, without those that it learnt from: what is a cat in them and what is not, and their
/// cats' names. A model that knows no looks takes the built-in model's.
ModelData adapt(ModelData model, const Originals& pictures, const AdaptationRecipe& recipe, std::uint64_t seed,
                const Progress& progress);

} // namespace fctf
