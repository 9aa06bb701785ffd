#include "suppression.h"

#include <algorithm>

#include "geometry.h"
#include "grouping.h"

namespace fctf {
namespace {

bool collide(const Cat& a, const Cat& b) {
    constexpr Tolerance kCollision{.ratio = 1.25, .head = 0.25, .belly = 0.25};
    return kCollision.heads(a.head, b.head) || kCollision.bellies(a, b);
}

bool similar(const Cat& a, const Cat& b) {
    return Tolerance().heads(a.head, b.head) && Tolerance().bellies(a, b);
}

bool onOneHead(const Cat& a, const Cat& b) {
    return nested(a.head, b.head);
}

// A part of a cat looks like a smaller one. Only two seen heads prove that there are two.
bool onOneBody(const Cat& a, const Cat& b) {
    const double shared = areaOf(intersectionOf(a.body, b.body));
    // Beside a cat that is beyond doubt, less overlap explains a doubtful one.
    const double most = 1 - std::min(a.score, b.score) > 50 * (1 - std::max(a.score, b.score)) ? 0.4 : 0.75;
    return overlapOf(a.body, b.body) > 0.5 || shared > most * std::min(areaOf(a.body), areaOf(b.body));
}

Box extentOf(const Cat& cat) {
    const Box pose = unionOf(kHeadExtent(cat), boxAround(cat.belly, cat.head.radius));
    return areaOf(cat.body) > 0 ? unionOf(pose, cat.body) : pose;
}

} // namespace

// The first two passes are those of the paper's section 6.6.
std::vector<Cat> suppress(std::vector<Cat> alarms) {
    std::ranges::stable_sort(alarms, std::greater(), &Cat::score);
    for (const auto repeats : {collide, similar, onOneHead}) {
        alarms = withoutRepeats(alarms, extentOf, [&](const Cat& a, const Cat& b) {
            return a.headSeen && b.headSeen ? repeats(a, b) : onOneBody(a, b);
        });
    }
    return alarms;
}

bool areOneCat(const Cat& a, const Cat& b) {
    return a.headSeen && b.headSeen ? collide(a, b) || Tolerance().heads(a.head, b.head) || onOneHead(a, b)
                                    : onOneBody(a, b);
}

} // namespace fctf
