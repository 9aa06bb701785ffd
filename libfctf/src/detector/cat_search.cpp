#include "cat_search.h"

#include "geometry.h"
#include "parallel.h"
#include "suppression.h"

namespace fctf {

std::vector<Cat> posesOf(const Hierarchy& hierarchy, const Pyramid& pyramid, std::span<const HeadCluster> clusters,
                         const HeadFilter& wanted, double threshold) {
    const std::vector<Rivals> groups = rivalsAmong(clusters);
    std::vector<std::vector<Cat>> found(groups.size());
    parallelFor(groups.size(), [&](std::size_t i) {
        for (const Candidate& candidate : judge(hierarchy, pyramid, groups[i], wanted)) {
            if (hierarchy.calibration.bestCase(candidate) >= threshold) {
                const Belly belly = hierarchy.belly.find(pyramid, candidate.head);
                found[i].push_back({.head = candidate.head,
                                    .belly = belly.centre,
                                    .score = hierarchy.calibration.probability(candidate, belly.evidence),
                                    .tilt = candidate.tilt});
            }
        }
    });
    std::vector<Cat> cats = joined(std::move(found));
    for (Cat& cat : cats) {
        cat.body = intersectionOf(boxAround(cat), boxOfSize(pyramid.width(), pyramid.height()));
    }
    std::erase_if(cats, [&](const Cat& cat) { return cat.score < threshold; });
    return suppress(std::move(cats));
}

} // namespace fctf
