#pragma once

#include <span>

#include "belly/belly_level.h"
#include "journal.h"
#include "recipe.h"
#include "views/collection.h"

namespace fctf {

/// From the head's centre to the belly, in head radii.
Point bellyOffset(const Circle& head, const Point& belly);

/// How near a cell is to a belly: 1 on it, and fading over the labels' own error.
double closeness(const BellyCell& cell, const Point& offset);

/// The belly cells that touch the convex envelope of these cats' bellies and their mirror images.
std::vector<EnvelopeCell> envelopeOf(std::span<const Subject> cats);

/// `heads` is the finished first level, whose false alarms this one learns to reject.
BellyLevel trainBellyLevel(const Split& data, std::span<const Subject> falseHeads, const BellyRecipe& recipe, Seed seed,
                           const Journal& journal);

} // namespace fctf
