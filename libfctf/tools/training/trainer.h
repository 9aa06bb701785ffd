#pragma once

#include <map>
#include <span>

#include "hierarchy.h"
#include "journal.h"
#include "recipe.h"
#include "views/scene.h"

namespace fctf {

/// Sections of other models, by tag, to be used as they are. An empty one leaves that level out.
using KeptLevels = std::map<std::string, std::string>;

/// Learns a model on the threads of the current arena; their number does not change it. Each level has its
/// own random stream, so with some kept from an earlier run the others come out as in a whole one.
ModelData train(std::span<const Scene> scenes, const Recipe& recipe, std::uint64_t seed, const KeptLevels& kept,
                const Progress& progress, Checkpoint& checkpoint);

} // namespace fctf
