#pragma once

#include "journal.h"
#include "judges/head_svm.h"
#include "recipe.h"
#include "views/collection.h"

namespace fctf {

SvmLevel trainSvmLevel(std::span<const Subject> cats, std::span<const Subject> falseHeads, const SvmRecipe& recipe,
                       Seed seed, const Journal& journal);

} // namespace fctf
