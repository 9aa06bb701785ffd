#pragma once

#include "head/head_level.h"
#include "head/scan.h"
#include "journal.h"
#include "learners/booster.h"
#include "recipe.h"
#include "views/collection.h"

namespace fctf {

struct Draw {
    std::vector<Sample> samples;
    /// The pose cells that they were drawn from, and how many of those the level let through.
    std::size_t population = 0;
    std::size_t survivors = 0;
};

/// Draws one block's samples by running the level learnt so far, through the code that detection uses.
struct HeadSampler {
    const HeadLevel& level;
    const HeadRecipe& recipe;
    /// A cell's responses to the block's features.
    std::function<std::vector<std::uint8_t>(const TileMaps&, const HeadCell&)> responsesAt;
    /// The score, in nats, at which a sample's margin is 0.
    double balance;

    /// Head cells on new views of the cats, up to `capacity` of them, by weight.
    [[nodiscard]] Draw positives(const Collection& collection, int views, int capacity, Seed seed) const;
    /// Head cells that hold no cat in new views of the scenes, up to `capacity` of them, by weight.
    [[nodiscard]] Draw negatives(const Collection& collection, int scenes, int capacity, Seed seed) const;
};

/// Each view of a cat is read at this many places and scales within its head cell.
inline constexpr int kCellsPerView = 5;

HeadLevel trainHeadLevel(const Split& data, const HeadRecipe& recipe, Seed seed, const Journal& journal);

} // namespace fctf
