#pragma once

#include <functional>

#include "importing/annotation.h"

namespace fctf {

enum class Part { Other, Head, Body, Belly, Eyes, Ignore };

/// What the classes of a set stand for.
struct Vocabulary {
    /// The user's own names, beside the usual ones.
    std::vector<std::string> heads;
    std::vector<std::string> bodies;

    [[nodiscard]] Part partOf(const Shape& shape) const;
};

/// Proposes the head of a cat that has only its box.
using HeadFinder = std::function<std::optional<Label>(const Box& body)>;

/// Puts a picture's heads together with their bodies, bellies and eyes. Gives none if a cat is left without a head,
/// since training would then take that cat for background. Throws an Error if one of its shapes is faulty.
std::optional<std::vector<Label>> assemble(std::span<const Shape> shapes, const Vocabulary& vocabulary,
                                           const HeadFinder& findHead);

} // namespace fctf
