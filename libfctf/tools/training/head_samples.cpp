#include "head_samples.h"

#include <algorithm>

#include "false_heads.h"
#include "learners/reservoir.h"
#include "parallel.h"
#include "views/views.h"

namespace fctf {
namespace {

// Anywhere in the head cell whose centre is nearest the true head.
Circle jittered(const Lattice& lattice, const Circle& head, Random& random) {
    const double reach = 0.5 * kCellPixels / lattice.headPixels * head.radius;
    return {{head.centre.x + random.within(reach), head.centre.y + random.within(reach * lattice.rowCells)},
            head.radius * std::pow(lattice.scaleStep(), random.within(0.5))};
}

class Collector {
public:
    Collector(const HeadSampler& sampler, int capacity, int sign)
        : sampler_(sampler), reservoir_(capacity), sign_(sign) {}

    /// Offers the tile's surviving cells, but for those near the cats `avoided`.
    void scan(const Pyramid& pyramid, const Tile& tile, std::span<const Label> avoided, Seed seed) {
        thread_local TileMaps maps;
        maps.compute(pyramid, tile);
        std::size_t survivors = 0;
        for (const HeadCell& cell : maps.scan(sampler_.level)) {
            if (avoided.empty() || !nearCat(tile.headAt(cell.column, cell.row), avoided)) {
                ++survivors;
                const double margin = static_cast<double>(cell.score) / kScorePerNat - sampler_.balance;
                reservoir_.offer(weightOf(sampler_.recipe.boosting.weighting, sign_ * margin),
                                 seed / (cell.row * tile.columns + cell.column), [&] {
                                     return Sample{sampler_.responsesAt(maps, cell), 1, margin};
                                 });
            }
        }
        population_ += static_cast<std::size_t>(tile.columns) * tile.rows;
        survivors_ += survivors;
    }

    Draw finish() { return {reservoir_.take(), population_, survivors_}; }

private:
    const HeadSampler& sampler_;
    Reservoir reservoir_;
    int sign_;
    std::atomic<std::size_t> population_ = 0;
    std::atomic<std::size_t> survivors_ = 0;
};

// Takes the items in turn, in a random order, so that none is drawn twice before all are drawn once.
template <typename T> std::vector<T> shuffled(std::vector<T> items, Seed seed) {
    Random(seed).keep(items, items.size());
    return items;
}

} // namespace

Draw HeadSampler::positives(const Collection& collection, int views, int capacity, Seed seed) const {
    Collector collector(*this, capacity, 1);
    const std::vector<Subject> cats = shuffled(collection.cats, seed);
    parallelFor(views, [&](std::size_t i) {
        Random random(seed / i);
        const View view = viewOfHead(cats[i % cats.size()], {recipe.tilt, 40, 0.1}, random);
        thread_local Pyramid pyramid;
        pyramid.build(view.scene.view());
        for (int cell = 0; cell < kCellsPerView; ++cell) {
            collector.scan(pyramid, Tile::around(level.lattice, jittered(level.lattice, view.subject.head, random)), {},
                           seed / i / cell);
        }
    });
    return collector.finish();
}

Draw HeadSampler::negatives(const Collection& collection, int scenes, int capacity, Seed seed) const {
    Collector collector(*this, capacity, -1);
    const std::vector<const Scene*> sources = shuffled(collection.scenes, seed);
    parallelFor(scenes, [&](std::size_t i) {
        Random random(seed / i);
        const Scene scene = viewOfScene(*sources[i % sources.size()], random);
        thread_local Pyramid pyramid;
        pyramid.build(scene.view());
        const RadiusRange radii{
            .smallest = random.logBetween(recipe.smallestRadius * 10 / 12, recipe.smallestRadius * 14 / 12)};
        std::size_t index = 0;
        for (const Tile& tile : tilesFor(level.lattice, pyramid.width(), pyramid.height(), radii)) {
            collector.scan(pyramid, tile, scene.cats, seed / i / index++);
        }
    });
    return collector.finish();
}

} // namespace fctf
