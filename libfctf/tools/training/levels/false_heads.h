#pragma once

#include "head/head_level.h"
#include "views/collection.h"

namespace fctf {

/// Whether an alarm is too near a cat, or a likely cat, to be called false.
bool nearCat(const Circle& head, std::span<const Label> cats);

/// What the head level takes for heads in the scenes, though it is no cat's: each scene's strongest, then each
/// one's second, and so on. Later levels learn to tell these from cats.
std::vector<Subject> mineFalseHeads(const Collection& collection, const HeadLevel& level, double smallestRadius = 12);

} // namespace fctf
