#include "levels/false_heads.h"

#include <algorithm>

#include "geometry.h"
#include "head/head_level.h"
#include "parallel.h"

namespace fctf {
namespace {

constexpr std::size_t kMostInScene = 100;
// Another picture of the same things would raise other alarms, so those that nearly were are wanted too.
constexpr int kSlack = kScorePerNat / 2;

} // namespace

bool nearCat(const Circle& head, std::span<const Label> cats) {
    return std::ranges::any_of(cats, [&](const Label& cat) {
        return (cat.ignore ? Tolerance{.ratio = 2} : Tolerance{.ratio = 1.6, .head = 0.7}).heads(head, cat.head);
    });
}

std::vector<Subject> mineFalseHeads(const Collection& collection, const HeadLevel& level, double smallestRadius) {
    std::vector<std::vector<Subject>> byScene(collection.scenes.size());
    parallelFor(byScene.size(), [&](std::size_t i) {
        const Scene* scene = collection.scenes[i];
        thread_local Pyramid pyramid;
        pyramid.build(scene->view());
        const std::vector<Tile> tiles = tilesFor(level.lattice, pyramid.width(), pyramid.height(), {smallestRadius});
        for (const HeadCluster& cluster : findHeads(level, pyramid, tiles, kSlack)) {
            if (byScene[i].size() < kMostInScene && !nearCat(cluster.head, scene->cats)) {
                byScene[i].push_back({scene, {cluster.head}});
            }
        }
    });
    std::vector<Subject> heads;
    for (std::size_t rank = 0; rank < kMostInScene; ++rank) {
        for (const std::vector<Subject>& found : byScene) {
            if (rank < found.size()) {
                heads.push_back(found[rank]);
            }
        }
    }
    return heads;
}

} // namespace fctf
