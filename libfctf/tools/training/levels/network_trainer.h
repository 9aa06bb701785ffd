#pragma once

#include "journal.h"
#include "patch_network.h"
#include "recipe.h"
#include "views/collection.h"

namespace fctf {

/// What the network should say of a patch.
struct Example {
    NetworkOutputs target{};
    bool isCat = false;
    bool hasTilt = false;

    /// The loss's derivatives by the outputs: logistic for the class, and Huber's for a cat's pose.
    [[nodiscard]] NetworkOutputs derivatives(const NetworkOutputs& outputs) const;
    /// The probability that the outputs give to the wrong class.
    [[nodiscard]] double error(const NetworkOutputs& outputs) const;
};

/// Fills `patch` from a new view of the subject, misplaced as the head level would hand it on.
Example drawExample(const Subject& subject, bool isCat, double tilt, int side, Random& random, std::int16_t* patch);

NetworkLevel trainNetworkLevel(const Split& data, std::span<const Subject> falseHeads, const NetworkRecipe& recipe,
                               Seed seed, const Journal& journal);

} // namespace fctf
