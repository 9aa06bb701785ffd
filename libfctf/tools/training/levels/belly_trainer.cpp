#include "levels/belly_trainer.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include <opencv2/imgproc.hpp>

#include <fctf/error.h>

#include "belly/belly_level.h"
#include "evaluation/scoring.h"
#include "geometry.h"
#include "learners/booster.h"
#include "learners/samples.h"
#include "levels/pose_features.h"
#include "parallel.h"
#include "pose_responses.h"
#include "recipe.h"
#include "sigmoid.h"
#include "views/views.h"

namespace fctf {
namespace {

constexpr double kLabelError = 0.35;

// A few stray labels would double the cells to search.
constexpr double kOutlierShare = 0.005;

std::vector<Point> usualOffsets(std::span<const Subject> cats) {
    std::vector<Point> offsets;
    Point mean;
    for (const Subject& cat : cats) {
        offsets.push_back(bellyOffset(cat.label.head, cat.label.belly.value_or(cat.label.head.centre)));
        mean.y += offsets.back().y / static_cast<double>(cats.size());
    }
    std::ranges::stable_sort(offsets, {}, [&](const Point& offset) { return distance(offset, mean); });
    offsets.resize(offsets.size() - static_cast<std::size_t>(kOutlierShare * static_cast<double>(offsets.size())));
    for (std::size_t i = 0, count = offsets.size(); i < count; ++i) {
        offsets.push_back({-offsets[i].x, offsets[i].y});
    }
    return offsets;
}

cv::Point2f asCv(const Point& point) {
    return {static_cast<float>(point.x), static_cast<float>(point.y)};
}

} // namespace

Point bellyOffset(const Circle& head, const Point& belly) {
    return {(belly.x - head.centre.x) / head.radius, (belly.y - head.centre.y) / head.radius};
}

double closeness(const BellyCell& cell, const Point& offset) {
    const double errors = distance(cell.offset(), offset) / kLabelError;
    return std::exp(-0.5 * std::min(errors * errors, 100.0));
}

std::vector<EnvelopeCell> envelopeOf(std::span<const Subject> cats) {
    const std::vector<Point> offsets = usualOffsets(cats);
    std::vector<cv::Point2f> hull(offsets.size());
    std::ranges::transform(offsets, hull.begin(), asCv);
    cv::convexHull(std::vector(hull), hull);

    constexpr int kBodyCellsPerBellyCell = kBodyCellsPerRadius / kBellyCellsPerRadius;
    constexpr double kCentreToCorner = 0.71 / kBellyCellsPerRadius;
    std::vector<EnvelopeCell> envelope;
    for (int row = -kBodyHeadY / kBodyCellsPerBellyCell; row < (kBodyCells - kBodyHeadY) / kBodyCellsPerBellyCell;
         ++row) {
        for (int column = 0; column < kBodyHeadX / kBodyCellsPerBellyCell; ++column) {
            const BellyCell cell{static_cast<std::int8_t>(column), static_cast<std::int8_t>(row)};
            if (cv::pointPolygonTest(hull, asCv(cell.offset()), true) < -kCentreToCorner) {
                continue;
            }
            double seen = 1;
            for (const Point& offset : offsets) {
                seen += closeness(cell, offset);
            }
            constexpr double kCellsPerLabel =
                2 * CV_PI * kLabelError * kLabelError * kBellyCellsPerRadius * kBellyCellsPerRadius;
            const auto prior = cv::saturate_cast<std::int16_t>(
                kScorePerNat * std::log(seen / (kCellsPerLabel * static_cast<double>(offsets.size()))));
            envelope.push_back({cell, prior});
            envelope.push_back({{static_cast<std::int8_t>(-1 - column), cell.row}, prior});
        }
    }
    return envelope;
}

// The cells of one head compete with each other and with "no cat". So a view's negatives are drawn by their
// posterior, which is their boosting weight within that view, and its positives from around the true belly.
namespace {

enum class Branch { Features, Views, Boosting, SetAside, Blocks };

constexpr int kDrawsPerView = 3;
constexpr std::size_t kFalseHeadsPerScene = 2;

/// A new view of a subject, as the first level would hand it on: with the head a little misplaced.
struct Body {
    Circle head;
    std::optional<Point> belly;
    Pyramid pyramid;
    WindowMaps maps;
    Scene scene;

    static const Body& of(const Subject& subject, const Collection& collection, MapKind kind, Random& random) {
        thread_local Body body;
        View view = viewOfBody(subject, collection, random);
        const auto& [centre, radius] = view.subject.head;
        body.head = {{centre.x + random.normal(0.07 * radius), centre.y + random.normal(0.07 * radius)},
                     radius * std::exp(random.normal(0.06))};
        body.belly = view.subject.belly;
        body.scene = std::move(view.scene);
        body.pyramid.build(body.scene.view());
        body.maps.compute(body.pyramid, body.head, kind);
        return body;
    }

    [[nodiscard]] std::vector<double> closenessOf(const std::vector<std::uint16_t>& cells,
                                                  const BellyLevel& level) const {
        const Point offset = bellyOffset(head, belly.value_or(head.centre));
        std::vector<double> weights(cells.size());
        std::ranges::transform(cells, weights.begin(),
                               [&](int cell) { return closeness(level.envelope[cell].cell, offset); });
        return weights;
    }
};

struct Block {
    const BellySearch& search;
    const std::vector<PoseFeature>& features;
    Placements placements{};

    /// The view's negatives, then its positives if it has a belly.
    [[nodiscard]] std::vector<Sample> samplesOf(const Body& body, Random& random) const {
        const BellyScores scores = search.score(body.pyramid, body.head, body.maps);
        const Posterior posterior = posteriorOf(scores);
        std::vector<std::uint16_t> cells;
        const auto draw = [&](const std::vector<double>& weights) {
            for (const std::uint32_t index : drawByWeight(weights, kDrawsPerView, random)) {
                cells.push_back(scores.cells[index]);
            }
        };
        draw(posterior.shares);
        if (body.belly) {
            draw(body.closenessOf(scores.cells, search.level()));
        }
        std::vector<Sample> samples(cells.size(), {std::vector<std::uint8_t>(features.size())});
        std::array<std::uint8_t, std::size_t{2} * kDrawsPerView> responses{};
        for (std::size_t feature = 0; feature < features.size(); ++feature) {
            respond(body.maps, features[feature].kind, placements[feature], cells, responses.data());
            for (std::size_t i = 0; i < cells.size(); ++i) {
                samples[i].responses[feature] = responses[i];
            }
        }
        for (int i = 0; i < kDrawsPerView; ++i) {
            samples[i].importance = sigmoid(posterior.logOdds);
        }
        return samples;
    }
};

Cascade<PoseFeature> learnBlock(const Collection& collection, std::span<const Subject> falseHeads,
                                const BellySearch& search, const BellyRecipe& recipe, int ferns, Seed seed) {
    const std::vector<PoseFeature> features =
        drawPoseFeatures(recipe.features, recipe.boosting.features, seed / Branch::Features);
    Block block{search, features};
    for (const PoseFeature& feature : features) {
        block.placements.add(feature, search.level().envelope);
    }
    const std::vector<Subject>& cats = collection.catsWithBellies;
    const auto falseViews = static_cast<std::size_t>(falseHeads.empty() ? 0 : recipe.falseHeads * recipe.views);
    const std::size_t firstCat = Random(seed / Branch::Views).below(cats.size());
    std::vector<std::vector<Sample>> byView(recipe.views);
    parallelFor(byView.size(), [&](std::size_t i) {
        Random random(seed / Branch::Views / i);
        const Subject& subject = i < falseViews ? random.among(falseHeads) : cats[(firstCat + i) % cats.size()];
        byView[i] = block.samplesOf(Body::of(subject, collection, recipe.maps, random), random);
    });
    std::vector<Sample> positives;
    std::vector<Sample> negatives;
    for (std::vector<Sample>& samples : byView) {
        std::move(samples.begin(), samples.begin() + kDrawsPerView, std::back_inserter(negatives));
        std::move(samples.begin() + kDrawsPerView, samples.end(), std::back_inserter(positives));
    }
    return stagesOf(boost(positives, negatives, recipe.boosting, ferns, seed / Branch::Boosting), features);
}

/// How the search fares on a cat that it has not learnt from.
struct Trial {
    /// After each stage, the score of a cell drawn from the final posterior, less that of the best cell so far.
    std::vector<int> deficits;
    double error = 0;
};

std::vector<Trial> tryOut(const BellySearch& search, const Collection& unseen, std::size_t views, Seed seed) {
    std::vector<Trial> trials(views);
    parallelFor(views, [&](std::size_t i) {
        Random random(seed / i);
        const Body& body =
            Body::of(unseen.catsWithBellies[i % unseen.catsWithBellies.size()], unseen, search.level().maps, random);
        BellyScores alive = search.start(body.pyramid, body.head);
        std::vector<BellyScores> history;
        for (std::size_t stage = 0; stage < search.level().cascade.size(); ++stage) {
            search.advance(stage, body.maps, alive);
            history.push_back(alive);
        }
        const std::uint16_t likely = alive.cells[drawByWeight(posteriorOf(alive).shares, 1, random)[0]];
        for (const auto& [cells, scores] : history) {
            trials[i].deficits.push_back(scores[std::ranges::find(cells, likely) - cells.begin()] -
                                         std::ranges::max(scores));
        }
        trials[i].error =
            distance(search.summarise(alive, body.head).centre, body.belly.value_or(Point())) / body.head.radius;
    });
    return trials;
}

double medianError(const std::vector<Trial>& trials) {
    std::vector<double> errors(trials.size());
    std::ranges::transform(trials, errors.begin(), &Trial::error);
    return medianOf(errors).value_or(0);
}

void setBounds(std::vector<Trial> trials, const BellyRecipe& recipe, BellyLevel& level) {
    const RejectionBudget budget(recipe.rejectionLoss, recipe.boosting.stages());
    const std::size_t population = trials.size();
    for (std::size_t stage = 0; stage < level.cascade.size(); ++stage) {
        std::vector<int> deficits(trials.size());
        std::ranges::transform(trials, deficits.begin(), [&](const Trial& trial) { return trial.deficits[stage]; });
        const std::int16_t bound = budget.boundFor(stage, deficits, population);
        level.cascade[stage].bound = bound;
        std::erase_if(trials, [&](const Trial& trial) { return trial.deficits[stage] < bound; });
    }
}

} // namespace

BellyLevel trainBellyLevel(const Split& data, std::span<const Subject> falseHeads, const BellyRecipe& recipe, Seed seed,
                           const Journal& journal) {
    BellyLevel level{envelopeOf(data.learning.catsWithBellies), {}, recipe.maps};
    for (EnvelopeCell& cell : level.envelope) {
        cell.prior = recipe.prior ? cell.prior
                                  : cv::saturate_cast<std::int16_t>(-kScorePerNat * std::log(level.envelope.size()));
    }
    if (level.envelope.empty()) {
        throw Error("the labelled bellies are all over 5 head radii from their heads");
    }
    falseHeads = falseHeads.first(std::min(falseHeads.size(), kFalseHeadsPerScene * data.learning.scenes.size()));
    const std::size_t unseen = data.setAside.catsWithBellies.size();
    int learnt = 0;
    journal.resume(level, learnt);
    while (learnt < recipe.boosting.ferns) {
        const int ferns = recipe.boosting.blockAfter(learnt);
        std::ranges::copy(
            learnBlock(data.learning, falseHeads, BellySearch(level), recipe, ferns, seed / Branch::Blocks / learnt),
            std::back_inserter(level.cascade));
        learnt += ferns;
        journal.record(level, learnt);
        journal.note(cv::format("%d of %d ferns; median error %.3f head radii on set-aside cats", learnt,
                                recipe.boosting.ferns,
                                medianError(tryOut(BellySearch(level), data.setAside,
                                                   std::min<std::size_t>(2 * unseen, 1 + recipe.views / 10),
                                                   seed / Branch::SetAside))),
                     effortOf(recipe, learnt) / effortOf(recipe, recipe.boosting.ferns));
    }
    setBounds(tryOut(BellySearch(level), data.setAside, std::max<std::size_t>(unseen, recipe.views / 2),
                     seed / Branch::SetAside),
              recipe, level);
    return level;
}

} // namespace fctf
