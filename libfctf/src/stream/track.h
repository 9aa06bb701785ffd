#pragma once

#include <functional>
#include <optional>

#include <fctf/cat.h>

namespace fctf {

/// Takes points to where they are in frames of a new size or orientation.
using PointMap = std::function<Point(const Point&)>;

/// The same pose in those frames.
Cat mapped(Cat cat, const PointMap& map);

/// One cat's smoothed pose and motion.
class Track {
public:
    Track(const Cat& sighting, double time) : pose_(sighting), raw_(sighting), lastSeen_(time) {}

    void update(const Cat& sighting, double time);
    /// The cat is expected where it was, and its next sighting is taken as it is.
    void forgetMotion();
    void remap(const PointMap& map);

    /// Where it should be, going by its motion.
    [[nodiscard]] Cat predicted(double time) const;
    /// Whether that is so soon, and the cat so slow, that a sighting would add little.
    [[nodiscard]] bool isPredictable(double time) const;
    /// How unlike the prediction a sighting is, from 0; none if it cannot be of this cat.
    [[nodiscard]] std::optional<double> costOf(const Cat& sighting, double time) const;
    [[nodiscard]] double lastSeen() const { return lastSeen_; }

private:
    Cat pose_;
    /// Unsmoothed, so that smoothing does not feed back into the velocities.
    Cat raw_;
    Point bodyVelocity_;
    /// The body's, while the head is not seen.
    Point headVelocity_;
    double lastSeen_;
    /// For how long it has been followed; none if its motion is forgotten.
    std::optional<double> age_ = 0;
};

/// Whether two poses are in one place, though the cat may have turned, stood up or curled up there.
bool inOnePlace(const Cat& a, const Cat& b);

/// Whether the cat has hardly moved from one pose to the other.
bool isStill(const Cat& a, const Cat& b);

} // namespace fctf
