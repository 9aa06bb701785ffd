#pragma once

#include "head/head_level.h"
#include "journal.h"
#include "recipe.h"
#include "views/collection.h"

namespace fctf {

HeadLevel trainHeadLevel(const Split& data, const HeadRecipe& recipe, Seed seed, const Journal& journal);

} // namespace fctf
