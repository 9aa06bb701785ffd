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

/// Fits a model to a few pictures, without those that it learnt from. Its networks take a few small steps towards
/// their cats, if they have any, and what it still takes for a cat in them is remembered as a decoy.
ModelData adapt(ModelData model, std::span<const Scene> scenes, const Originals& originals, const Recipe& recipe,
                std::uint64_t seed, const Progress& progress, Checkpoint& checkpoint);

} // namespace fctf
