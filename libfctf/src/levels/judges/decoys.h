#pragma once

#include "hog.h"

namespace fctf {

inline constexpr int kMaxDecoys = 2048;

/// Things that a model was shown to be no cat when it was adapted. Only what looks much like one of them loses
/// any score, so remembering them needs no cats to compare them with.
class Decoys {
public:
    /// Descriptors that are nearer than this show the same thing, and those further than the next do not.
    static constexpr double kSame = 420;
    static constexpr double kDifferent = 465;
    /// In nats.
    static constexpr double kFullPenalty = 20;

    explicit Decoys(std::span<const Descriptor> decoys) : codebook_(decoys) {}

    /// From the nearest decoy to the head, or to one beside it. Infinite if there is none.
    [[nodiscard]] double distanceTo(const Pyramid& pyramid, const Circle& head) const;

    /// What the head's log odds lose.
    [[nodiscard]] double penaltyFor(const Pyramid& pyramid, const Circle& head) const;

private:
    Codebook codebook_;
};

} // namespace fctf
