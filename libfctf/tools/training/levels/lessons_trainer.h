#pragma once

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
    /// Whether its picture has a cat.
    bool besideCat = false;
    /// For each transformation. The first is none, and the second the mirror.
    std::vector<Looks> looks{};
    /// Of a cat's whole picture.
    Looks scene{};
};

/// The invariant SVM that lifts the cats, sinks the alarms and leaves the strangers as they are, and is otherwise as
/// near as can be to the level so far. It has no examples if there is nothing to learn.
CorrectionLevel trainCorrection(std::span<const Sight> sights, const StrangersLevel& strangers, CorrectionLevel level,
                                const AdaptationRecipe& recipe);

/// For each name of the sights, and of the level so far, an invariant SVM against the other names, the strangers and
/// the rooms.
NamesLevel trainNames(std::span<const Sight> sights, const StrangersLevel& strangers, NamesLevel level,
                      const AdaptationRecipe& recipe);

} // namespace fctf
