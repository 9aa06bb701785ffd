#pragma once

#include "journal.h"
#include "patch_network.h"
#include "recipe.h"
#include "views/collection.h"

namespace fctf {

NetworkLevel trainNetworkLevel(const Split& data, std::span<const Subject> falseHeads, const NetworkRecipe& recipe,
                               Seed seed, const Journal& journal);

/// The level after a few steps on new pictures, moved part of the way back so that it keeps what it knew.
NetworkLevel tuneNetworkLevel(NetworkLevel level, std::span<const Subject> cats, std::span<const Subject> falseHeads,
                              const AdaptationRecipe& recipe, Seed seed, const Journal& journal);

} // namespace fctf
