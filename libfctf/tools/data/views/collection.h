#pragma once

#include <span>
#include <vector>

#include "random.h"
#include "views/scene.h"

namespace fctf {

/// A head in one of a collection's scenes: a cat, or something that was taken for one.
struct Subject {
    const Scene* scene = nullptr;
    Label label;
};

/// Scenes, and lists of what they hold. It refers to the scenes, which must outlive it.
struct Collection {
    std::vector<const Scene*> scenes;
    std::vector<const Scene*> catFree;
    std::vector<Subject> cats;
    std::vector<Subject> catsWithBellies;

    void add(const Scene& scene);
};

/// Reads the pictures on the threads of the current arena, and shrinks those with more detail than training
/// can use. Throws an Error that names the line of a picture that cannot be read or does not hold its cat.
std::vector<Scene> loadScenes(std::span<const LabelledPicture> pictures);

struct Split {
    Collection learning;
    /// For rejection bounds and calibration.
    Collection setAside;
};

/// Sets aside `share` of the scenes of each sort: with bellies, with heads alone, and with no cat. A sequence
/// stays together, as its frames are too alike for one to test what was learnt from another.
Split splitScenes(std::span<const Scene> scenes, double share, Seed seed);

/// The scenes in which every cat has a body, divided by their names as models/body/photos.py divides them, so that the
/// body network has not seen those that are set aside.
Split splitAsForBodies(std::span<const Scene> scenes);

} // namespace fctf
