#pragma once

#include <algorithm>

#include "looks/looks_level.h"

namespace fctf {

/// What one visit's cat looks like, from a few of its sightings.
class Identity {
public:
    /// Counts a sighting. Looks cost as much as a whole frame, so they are wanted ever more seldom.
    [[nodiscard]] bool wantsLooks() { return --wait_ <= 0; }

    void add(const Looks& looks) {
        ++count_;
        mean_.resize(looks.size());
        // A long visit's mean follows the light.
        const float share = 1.0F / static_cast<float>(std::min(count_, kRemembered));
        std::ranges::transform(mean_, looks, mean_.begin(),
                               [share](float mean, float value) { return mean + share * (value - mean); });
        last_ = looks;
        wait_ = kFirstWait << std::min(count_ - 1, kDoublings);
    }

    [[nodiscard]] bool isKnown() const { return count_ > 0; }
    [[nodiscard]] const Looks& mean() const { return mean_; }
    [[nodiscard]] double likenessTo(const Looks& looks) const {
        return std::max(likenessOf(mean_, looks), likenessOf(last_, looks));
    }

private:
    static constexpr int kRemembered = 64;
    /// In sightings.
    static constexpr int kFirstWait = 12;
    static constexpr int kDoublings = 3;

    Looks mean_;
    Looks last_;
    int count_ = 0;
    int wait_ = 0;
};

} // namespace fctf
