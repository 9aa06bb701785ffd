#include "adapter.h"

#include <algorithm>

#include <fctf/detector.h>

#include "cat_search.h"
#include "evaluation/scoring.h"
#include "judges/decoys.h"
#include "levels/lessons_trainer.h"
#include "model_format.h"
#include "parallel.h"
#include "random.h"

namespace fctf {
namespace {

using Kind = Sight::Kind;

// Other frames of the scene will raise alarms that these only nearly do, so every bound is this many nats lower.
constexpr int kSlack = 1;
constexpr int kRoomsAPicture = 2;
// Larger pictures are shrunk to this many pixels before they are turned.
constexpr double kMostPixels = 1280 * 960;
// A box that is found in another frame is this much tighter or looser, in its size.
constexpr double kBoxError = 0.07;

// A label that has only a head says nothing of the body, so a body is that cat's if it reaches the head.
bool isOn(const Label& cat, const Box& box) {
    const Box known = cat.body.value_or(boxAround(cat.head.centre, cat.head.radius));
    return areaOf(intersectionOf(known, box)) > 0.3 * std::min(areaOf(known), areaOf(box));
}

bool isOf(const Label& cat, const Cat& pose) {
    return cat.body ? overlapOf(*cat.body, pose.body) >= 0.5 : Tolerance{.ratio = 2}.heads(cat.head, pose.head);
}

/// The boxes of one picture that there is something to learn from.
class Lesson {
public:
    Lesson(Scene scene, const Hierarchy& hierarchy, Random& random) : scene_(std::move(scene)) {
        pyramid_.build(scene_.view());
        const Box whole = boxOfSize(pyramid_.width(), pyramid_.height());
        std::vector<Cat> poses;
        for (const Candidate& found : findCandidates(hierarchy, {.picture = pyramid_, .slack = kSlack})) {
            poses.emplace_back(catOf(found, hierarchy.calibration, pyramid_.width(), pyramid_.height())).score =
                hierarchy.calibration.logOdds(found);
        }
        std::ranges::stable_sort(poses, std::greater(), &Cat::score);
        for (const Label& cat : scene_.cats) {
            const auto pose = std::ranges::find_if(poses, [&](const Cat& one) { return isOf(cat, one); });
            if (!cat.ignore && pose != poses.end()) {
                add({Kind::Cat, pose->score, cat.name}, pose->body);
            } else if (!cat.ignore) {
                const Cat labelled{cat.head, cat.belly.value_or(cat.head.centre), 0, {}, {}, cat.body.value_or(Box())};
                add({Kind::Cat, -std::numeric_limits<double>::infinity(), cat.name},
                    intersectionOf(boxAround(labelled), whole));
            }
        }
        for (const Cat& pose : poses) {
            add({Kind::Alarm, pose.score}, pose.body);
        }
        for (int i = 0; i < kRoomsAPicture; ++i) {
            const double reach = random.between(0.1, 0.25) * std::min(whole.right, whole.bottom);
            const Point centre{random.between(reach, whole.right - reach), random.between(reach, whole.bottom - reach)};
            add({Kind::Room}, boxAround(centre, reach));
        }
    }

    std::vector<Sight> sights(const Describer& describer, double tilt) && {
        const auto lookAtAll = [&](const std::vector<Label>& boxes, double margin, bool rooms) {
            for (std::size_t i = 0; i < boxes.size(); ++i) {
                if (rooms || sights_[i].kind != Kind::Room) {
                    const Box& box = *boxes[i].body;
                    sights_[i].looks.push_back(describer.looksOf(pyramid_, grown(box, margin * sizeOf(box))));
                }
            }
        };
        lookAtAll(boxes_, 0, true);
        for (Sight& sight : sights_) {
            if (sight.kind == Kind::Cat) {
                sight.scene = describer.looksOf(pyramid_, boxOfSize(pyramid_.width(), pyramid_.height()));
            }
        }
        const Scene source{scene_.grey, boxes_};
        const double scale = std::min(1.0, std::sqrt(kMostPixels / static_cast<double>(source.grey.total())));
        for (const auto& [move, margin] : {std::pair{Similarity{true, 0, scale}, 0.0},
                                           {{false, tilt, scale}, kBoxError},
                                           {{true, -tilt, scale}, -kBoxError}}) {
            const Scene moved = warp(source, move, move.frameOf(source));
            pyramid_.build(moved.view());
            lookAtAll(moved.cats, margin, false);
        }
        return std::move(sights_);
    }

private:
    void add(Sight sight, const Box& box) {
        if (sight.kind == Kind::Cat ||
            std::ranges::none_of(scene_.cats, [&](const Label& cat) { return isOn(cat, box); })) {
            sight.sequence = scene_.sequence;
            sight.besideCat = !scene_.cats.empty();
            sights_.push_back(std::move(sight));
            boxes_.push_back({.head = {}, .body = box});
        }
    }

    Scene scene_;
    Pyramid pyramid_;
    std::vector<Sight> sights_;
    std::vector<Label> boxes_;
};

std::vector<Sight> sightsIn(const Originals& pictures, ModelData model, double tilt, Seed seed) {
    model.sections.erase(kCorrectionSection.tag);
    const Hierarchy hierarchy(model);
    std::vector<std::vector<Sight>> byPicture(pictures.count);
    parallelFor(pictures.count, [&](std::size_t i) {
        Random random(seed / i);
        byPicture[i] = Lesson(pictures.read(i), hierarchy, random).sights(*hierarchy.describer, tilt);
    });
    return joined(std::move(byPicture));
}

// A stored decoy takes off more than a correction can give back.
void dropDecoysOnCats(ModelData& model, const Originals& pictures) {
    DecoyList decoys = model.get(kDecoysSection);
    for (std::size_t i = 0; i < pictures.count && !decoys.descriptors.empty(); ++i) {
        const Scene scene = pictures.read(i);
        Pyramid pyramid;
        pyramid.build(scene.view());
        for (const Label& cat : scene.cats) {
            std::erase_if(decoys.descriptors, [&](const Descriptor& decoy) {
                Candidate candidate{{cat.head, cat.head.centre}};
                return cat.hasHead() && Decoys({{decoy}}).judge({pyramid}, candidate) && candidate.penalty > 0;
            });
        }
    }
    model.set(kDecoysSection, decoys);
    if (decoys.descriptors.empty()) {
        model.sections.erase(kDecoysSection.tag);
    }
}

// Only a model that can lift a score need look at what is under the threshold.
void allowLifting(ModelData& model) {
    Calibration calibration = model.get(kCalibrationSection);
    std::erase_if(calibration.terms, [](const Calibration::Term& term) { return term.clue == kCorrectionSection.tag; });
    calibration.terms.push_back({kCorrectionSection.tag, 1, Correction::kMostGain});
    model.set(kCalibrationSection, calibration);
}

std::string resultOn(const Originals& pictures, const ModelData& data) {
    const Model model(std::make_shared<Hierarchy>(data));
    std::vector<ScoredPicture> scored(pictures.count);
    parallelFor(pictures.count, [&](std::size_t i) {
        const Scene scene = pictures.read(i);
        scored[i] = {scene.cats, Detector(model, {.threads = 1}).detect(scene.view())};
    });
    const bool allHeads = std::ranges::all_of(
        scored, [](const ScoredPicture& picture) { return std::ranges::all_of(picture.cats, &Label::hasHead); });
    const Evaluation result = evaluate(scored, allHeads ? Criterion::Head : Criterion::Presence);
    const std::string found =
        cv::format("cats found: %.0f of %zu; ", result.recall * static_cast<double>(result.cats), result.cats);
    const Naming& names = result.names;
    return (result.cats > 0 ? found : "") +
           cv::format("false alarms: %.0f", result.falseAlarms * static_cast<double>(result.pictures)) +
           (names.cats > 0 ? cv::format("; named rightly: %zu of %zu", names.right, names.cats) : "");
}

} // namespace

ModelData adapt(ModelData model, const Originals& pictures, const AdaptationRecipe& recipe, std::uint64_t seed,
                const Progress& progress) {
    progress("before, " + resultOn(pictures, model), 0);
    if (!model.has(kStrangersSection.tag)) {
        const ModelData builtIn = decodeModel(embeddedCatModel(), "the built-in model");
        model.set(kLooksSection, builtIn.get(kLooksSection));
        model.set(kStrangersSection, builtIn.get(kStrangersSection));
    }
    dropDecoysOnCats(model, pictures);
    const StrangersLevel strangers = model.get(kStrangersSection);
    const std::vector<Sight> sights = sightsIn(pictures, model, recipe.tilt, Seed(seed));
    const std::ptrdiff_t cats = std::ranges::count(sights, Kind::Cat, &Sight::kind);
    const std::ptrdiff_t alarms = std::ranges::count(sights, Kind::Alarm, &Sight::kind);
    progress(cv::format("learning from %td cats and %td things that are nearly taken for one", cats, alarms), 0.7);
    if (const CorrectionLevel level = trainCorrection(sights, strangers, model.get(kCorrectionSection), recipe);
        level.valid()) {
        model.set(kCorrectionSection, level);
    }
    if (cats > 0) {
        allowLifting(model);
    }
    if (const NamesLevel names = trainNames(sights, strangers, model.get(kNamesSection), recipe);
        !names.names.empty()) {
        model.set(kNamesSection, names);
    }
    model.set(kOriginSection,
              model.get(kOriginSection) + cv::format("; adapted to %zu pictures with %td cats", pictures.count, cats));
    progress("after, " + resultOn(pictures, model), 1);
    return model;
}

} // namespace fctf
