#include "training/trainer.h"

#include <fctf/error.h>

#include "training/belly_trainer.h"
#include "training/calibrator.h"
#include "training/head_trainer.h"

namespace fctf {
namespace {

enum class Stream { Split, Head, Belly, Calibration };

} // namespace

ModelData train(std::span<const Scene> scenes, const Recipe& recipe, std::uint64_t seed,
                std::optional<HeadLevel> keptHead, const Progress& progress) {
    const Seed root(seed);
    const Split data = splitScenes(scenes, recipe.setAside, root / Stream::Split);
    if (data.setAside.catsWithBellies.empty()) {
        throw Error("training needs at least two pictures of cats that have belly_x and belly_y");
    }
    progress(cv::format("learning from %zu pictures with %zu cats; %zu pictures are set aside for thresholds",
                        data.learning.scenes.size(), data.learning.cats.size(), data.setAside.scenes.size()));
    ModelData model;
    model.origin = "recipe " + recipe.name + ", seed " + std::to_string(seed);
    model.head = keptHead ? std::move(*keptHead) : trainHeadLevel(data, recipe.head, root / Stream::Head, progress);
    if (model.head.empty()) {
        throw Error("the pictures show nothing but heads; add some without a cat");
    }
    model.belly = trainBellyLevel(data, model.head, recipe.belly, root / Stream::Belly, progress);
    progress("calibrating the score");
    model.calibration = calibrate(model, data.setAside, root / Stream::Calibration);
    return model;
}

} // namespace fctf
