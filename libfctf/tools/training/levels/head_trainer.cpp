#include "levels/head_trainer.h"

#include <algorithm>
#include <tuple>

#include "learners/samples.h"
#include "levels/false_heads.h"
#include "levels/pose_features.h"
#include "parallel.h"
#include "recipe.h"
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

namespace {

enum class Branch { Features, Positives, Negatives, SetAside, Boosting };

std::vector<HeadFeature> drawFeatures(int count, Seed seed) {
    std::vector<HeadFeature> features;
    for (std::uint8_t plane = 0; plane < kPlaneCount; ++plane) {
        for (std::uint8_t y = 0; y < kHeadFrameCells; ++y) {
            for (std::uint8_t x = 0; x < kHeadFrameCells; ++x) {
                features.push_back({plane, x, y});
            }
        }
    }
    std::erase_if(features, [](const HeadFeature& feature) { return !feature.valid(); });
    Random(seed).keep(features, count);
    // In memory order they are quicker to read.
    std::ranges::sort(features, {}, [](const HeadFeature& f) { return std::tuple(f.plane, f.y, f.x); });
    return features;
}

class HeadTrainer {
public:
    HeadTrainer(const Split& data, const HeadRecipe& recipe, const Journal& journal)
        : data_(data), recipe_(recipe), journal_(journal), level_{recipe.lattice} {
        journal.resume(level_, learnt_, balance_);
    }

    /// False if no false alarm is left to learn from.
    bool addBlock(Seed seed) {
        const int count = recipe_.boosting.features;
        if (recipe_.lattice.maps == MapKind::Graded) {
            const std::vector<HeadFeature> features = drawFeatures(count, seed / Branch::Features);
            return addBlock(features, features, level_.cascade, seed);
        }
        using enum FeatureKind;
        const std::vector<PoseFeature> features =
            drawPoseFeatures({{EdgeShare, ShareDistance, GreyDistance}, {Frame::Head}}, count, seed / Branch::Features);
        std::vector<PlacedHeadFeature> placed(features.size());
        std::ranges::transform(features, placed.begin(), [&](const PoseFeature& feature) {
            return placeOnHead(feature, recipe_.lattice.windowFrameCells());
        });
        return addBlock(features, placed, level_.windows, seed);
    }

    [[nodiscard]] int learnt() const { return learnt_; }
    [[nodiscard]] const HeadLevel& level() const { return level_; }

private:
    template <typename Feature, typename Placed>
    bool addBlock(const std::vector<Feature>& features, const std::vector<Placed>& placed, Cascade<Feature>& cascade,
                  Seed seed) {
        const auto responsesAt = [&](const TileMaps& maps, const HeadCell& cell) {
            std::vector<std::uint8_t> responses(placed.size());
            maps.respond(placed, cell, responses.data());
            return responses;
        };
        const HeadSampler sampler{level_, recipe_, responsesAt, balance_};
        const int scenes = recipe_.scenesAfter(learnt_);
        const Draw negatives = sampler.negatives(data_.learning, scenes, recipe_.negatives, seed / Branch::Negatives);
        const Draw positives =
            sampler.positives(data_.learning, recipe_.views, recipe_.positives, seed / Branch::Positives);
        if (negatives.samples.empty() || positives.samples.empty()) {
            return false;
        }
        const std::vector<TableFern> ferns = boost(positives.samples, negatives.samples, recipe_.boosting,
                                                   recipe_.boosting.blockAfter(learnt_), seed / Branch::Boosting);
        const int views = std::max(1, recipe_.views / 3);
        const double kept =
            append(ferns, stagesOf(ferns, features),
                   sampler.positives(data_.setAside, views, views * kCellsPerView, seed / Branch::SetAside), cascade);
        learnt_ += static_cast<int>(ferns.size());
        journal_.record(level_, learnt_, balance_);
        journal_.note(cv::format("%d of %d ferns; drew on %.1f million cells, %.1f a scene still alive; %.1f%% of "
                                 "set-aside heads kept",
                                 learnt_, recipe_.boosting.ferns, static_cast<double>(negatives.population) / 1e6,
                                 static_cast<double>(negatives.survivors) / scenes, 100 * kept),
                      effortOf(recipe_, learnt_) / effortOf(recipe_, recipe_.boosting.ferns));
        return true;
    }

    // Bounds the new stages on cats that they have not seen, and returns the share of those left.
    template <typename Feature>
    double append(std::span<const TableFern> ferns, const Cascade<Feature>& stages, const Draw& unseen,
                  Cascade<Feature>& cascade) {
        std::vector<const Sample*> alive;
        std::vector<int> scores;
        for (const Sample& sample : unseen.samples) {
            alive.push_back(&sample);
            scores.push_back(cvRound((sample.margin + balance_) * kScorePerNat));
        }
        const RejectionBudget budget(recipe_.rejectionLoss, recipe_.boosting.stages());
        for (Stage<Feature> stage : stages) {
            const std::size_t own = std::min<std::size_t>(ferns.size(), kFernsPerStage);
            for (std::size_t i = 0; i < alive.size(); ++i) {
                for (const TableFern& fern : ferns.first(own)) {
                    scores[i] +=
                        fern.leaves[fern.leafIndex([&](int test) { return alive[i]->responses[fern.features[test]]; })];
                }
            }
            ferns = ferns.subspan(own);
            stage.bound = budget.boundFor(cascade.size(), scores, unseen.population);
            cascade.push_back(stage);
            for (std::size_t i = 0; i < alive.size(); ++i) {
                alive[i] = scores[i] < stage.bound ? nullptr : alive[i];
            }
            std::erase(alive, nullptr);
            std::erase_if(scores, [&](int score) { return score < stage.bound; });
        }
        if (!scores.empty()) {
            std::ranges::sort(scores);
            const auto missed = static_cast<std::size_t>(recipe_.missRate * static_cast<double>(scores.size()));
            balance_ = static_cast<double>(scores[missed]) / kScorePerNat;
        }
        return static_cast<double>(scores.size()) / static_cast<double>(unseen.population);
    }

    const Split& data_;
    const HeadRecipe& recipe_;
    const Journal& journal_;
    HeadLevel level_;
    int learnt_ = 0;
    double balance_ = 0;
};

} // namespace

HeadLevel trainHeadLevel(const Split& data, const HeadRecipe& recipe, Seed seed, const Journal& journal) {
    HeadTrainer trainer(data, recipe, journal);
    while (trainer.learnt() < recipe.boosting.ferns) {
        if (!trainer.addBlock(seed / trainer.learnt())) {
            journal.note("stopping early, as no false alarm is left to learn from", 1);
            break;
        }
    }
    return trainer.level();
}

} // namespace fctf
