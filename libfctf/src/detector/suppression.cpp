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

Box extentOf(const Cat& cat) {
    return unionOf(kHeadExtent(cat), boxAround(cat.belly, cat.head.radius));
}

bool similar(const Cat& a, const Cat& b) {
    return Tolerance().heads(a.head, b.head) && Tolerance().bellies(a, b);
}

bool onOneHead(const Cat& a, const Cat& b) {
    return nested(a.head, b.head);
}

} // namespace

// The first two passes are those of the paper's section 6.6.
std::vector<Cat> suppress(std::vector<Cat> alarms) {
    std::ranges::stable_sort(alarms, std::greater(), &Cat::score);
    for (const auto repeats : {collide, similar, onOneHead}) {
        alarms = withoutRepeats(alarms, extentOf, repeats);
    }
    return alarms;
}

} // namespace fctf
