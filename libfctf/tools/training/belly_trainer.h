#pragma once

#include "belly/belly_level.h"
#include "journal.h"
#include "recipe.h"
#include "views/collection.h"

namespace fctf {

/// `heads` is the finished first level, whose false alarms this one learns to reject.
BellyLevel trainBellyLevel(const Split& data, std::span<const Subject> falseHeads, const BellyRecipe& recipe, Seed seed,
                           const Journal& journal);

} // namespace fctf
