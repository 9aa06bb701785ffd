#include "detect/search.h"

#include "compute/parallel.h"
#include "detect/suppression.h"
#include "head/search.h"

namespace fctf {

std::vector<Cat> findCats(const Hierarchy& hierarchy, const Pyramid& pyramid, std::span<const Tile> tiles,
                          double threshold) {
    return posesOf(hierarchy, pyramid, findHeads(hierarchy.head, pyramid, tiles), threshold);
}

std::vector<Cat> posesOf(const Hierarchy& hierarchy, const Pyramid& pyramid, std::vector<HeadCluster> heads,
                         double threshold) {
    std::erase_if(heads, [&](const HeadCluster& head) { return hierarchy.calibration.bestCase(head) < threshold; });
    std::vector<Cat> cats(heads.size());
    parallelFor(heads.size(), [&](std::size_t i) {
        const Belly belly = hierarchy.belly.find(pyramid, heads[i].head);
        cats[i] = {heads[i].head, belly.centre, hierarchy.calibration.probability(heads[i], belly.evidence)};
    });
    std::erase_if(cats, [&](const Cat& cat) { return cat.score < threshold; });
    return suppress(std::move(cats));
}

} // namespace fctf
