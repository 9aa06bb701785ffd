#pragma once

#include <optional>
#include <span>

#include "model/hierarchy.h"
#include "scenes/scene.h"
#include "training/progress.h"
#include "training/recipe.h"

namespace fctf {

/// Learns a model on the threads of the current arena; their number does not change it. Each level has its
/// own random stream, so with `keptHead` from an earlier run the later levels come out as in a whole one.
ModelData train(std::span<const Scene> scenes, const Recipe& recipe, std::uint64_t seed,
                std::optional<HeadLevel> keptHead, const Progress& progress);

} // namespace fctf
