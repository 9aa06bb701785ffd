#pragma once

#include <Eigen/Core>

#include "looks/lessons.h"
#include "recipe.h"

namespace fctf {

/// One box of a picture that the model is taught from.
struct Sight {
    enum class Kind {
        Cat,
        /// What the model proposes where there is no cat.
        Alarm,
        /// Any other part of the picture, away from its cats.
        Room,
    };

    Kind kind = Kind::Room;
    /// What the model gives it without a correction.
    double logOdds = 0;
    std::string name{};
    /// The sights of one kind and name in a clip are one sample, as motion is one more transformation.
    std::string sequence{};
    /// A column for each transformation, the first being none.
    Eigen::MatrixXf looks{};
};

/// The invariant SVM that lifts the cats and sinks the alarms, and is otherwise as near as can be to `before`, which
/// may be empty. It must leave the strangers as they are.
CorrectionLevel trainCorrection(std::span<const Sight> sights, std::span<const PackedLooks> strangers,
                                const CorrectionLevel& before, const AdaptationRecipe& recipe);

/// For each name of the sights, and of `before`, an invariant SVM against the other names, the strangers and the rooms.
NamesLevel trainNames(std::span<const Sight> sights, std::span<const PackedLooks> strangers, const NamesLevel& before,
                      const AdaptationRecipe& recipe);

} // namespace fctf
