#include "head_trainer.h"

#include <algorithm>
#include <tuple>

#include "effort.h"
#include "head_samples.h"
#include "learners/bounds.h"
#include "pose_features.h"

namespace fctf {
namespace {

enum class Stream { Features, Positives, Negatives, SetAside, Boosting };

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
            const std::vector<HeadFeature> features = drawFeatures(count, seed / Stream::Features);
            return addBlock(features, features, level_.cascade, seed);
        }
        using enum FeatureKind;
        const std::vector<PoseFeature> features =
            drawPoseFeatures({{EdgeShare, ShareDistance, GreyDistance}, {Frame::Head}}, count, seed / Stream::Features);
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
        const Draw negatives = sampler.negatives(data_.learning, scenes, recipe_.negatives, seed / Stream::Negatives);
        const Draw positives =
            sampler.positives(data_.learning, recipe_.views, recipe_.positives, seed / Stream::Positives);
        if (negatives.samples.empty() || positives.samples.empty()) {
            return false;
        }
        const std::vector<TableFern> ferns = boost(positives.samples, negatives.samples, recipe_.boosting,
                                                   recipe_.boosting.blockAfter(learnt_), seed / Stream::Boosting);
        const int views = std::max(1, recipe_.views / 3);
        const double kept =
            append(ferns, stagesOf(ferns, features),
                   sampler.positives(data_.setAside, views, views * kCellsPerView, seed / Stream::SetAside), cascade);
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
