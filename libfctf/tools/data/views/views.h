#pragma once

#include "views/collection.h"

// Random variations on the training scenes. Every round of training draws new ones.
namespace fctf {

/// A scene and the head that it was made for.
struct View {
    Scene scene;
    Label subject;
};

struct HeadViews {
    /// The standard deviation of the turn, in degrees.
    double tilt = 0;
    /// In pixels. Smaller views are quicker to make.
    double largestRadius = 0;
    /// The share of the views in which something is in the way.
    double hidden = 0;
};

/// A head and its close surroundings.
View viewOfHead(const Subject& subject, const HeadViews& views, Random& random);

/// All that the belly level sees around a head. The subject's picture is cut off-centre and mostly laid on
/// another scene, so that its framing says little of where the belly is. A false head takes the framing of
/// a real cat, so that the framing does not tell the two apart either.
View viewOfBody(const Subject& subject, const Collection& collection, Random& random);

/// A whole scene in which to look for false alarms.
Scene viewOfScene(const Scene& scene, Random& random);

/// Likewise, but half of those with cats lie on one of the collection's cat-free scenes: portraits alone hold too
/// little background to show how often a camera's frame raises a false alarm. Bodies are cut to what is in view.
Scene viewAsByCamera(const Scene& scene, const Collection& collection, Random& random);

/// The whole of `photo` at a random place in the outer parts of `background`, which is enlarged if need be.
Scene pasteOffCentre(const Scene& photo, const Scene& background, double feather, Random& random);

} // namespace fctf
