#include "trainer.h"

#include <fctf/error.h>

#include "belly_trainer.h"
#include "calibrator.h"
#include "effort.h"
#include "false_heads.h"
#include "head_trainer.h"
#include "network_trainer.h"
#include "svm_trainer.h"

namespace fctf {
namespace {

enum class Stream { Split, Head, Belly, Calibration, Svm, Network, Screen };

/// Gives each level its share of the progress.
class Schedule {
public:
    Schedule(const Recipe& recipe, const KeptLevels& kept, const Split& data, const Progress& progress,
             Checkpoint& checkpoint)
        : efforts_{{"head", kept.head ? 0 : effortOf(recipe.head, recipe.head.boosting.ferns)},
                   {"screen", kept.screen ? 0 : effortOf(recipe.screen)},
                   {"network", kept.network ? 0 : effortOf(recipe.network)},
                   {"svm", kept.svm ? 0 : effortOf(recipe.svm, data.learning.cats.size())},
                   {"belly", kept.belly ? 0 : effortOf(recipe.belly, recipe.belly.boosting.ferns)},
                   {"score", 0.015 * static_cast<double>(data.setAside.scenes.size())}},
          progress_(progress), checkpoint_(checkpoint) {
        for (const auto& [level, effort] : efforts_) {
            total_ += effort;
        }
    }

    Journal begin(const std::string& level) {
        const double before = std::exchange(begun_, begun_ + efforts_.at(level));
        return {level,
                [this, before, after = begun_](const std::string& line, double done) {
                    progress_(line, std::lerp(before, after, done) / total_);
                },
                checkpoint_};
    }

private:
    std::map<std::string, double> efforts_;
    double total_ = 0;
    double begun_ = 0;
    const Progress& progress_;
    Checkpoint& checkpoint_;
};

} // namespace

ModelData train(std::span<const Scene> scenes, const Recipe& recipe, std::uint64_t seed, const KeptLevels& kept,
                const Progress& progress, Checkpoint& checkpoint) {
    const Seed root(seed);
    const Split data = splitScenes(scenes, recipe.setAside, root / Stream::Split);
    if (data.setAside.catsWithBellies.empty()) {
        throw Error(
            "training from nothing needs at least two pictures of cats that have belly_x and belly_y, not both of "
            "one sequence; to adapt the built-in model instead, give --from default");
    }
    progress(cv::format("learning from %zu pictures with %zu cats; %zu pictures are set aside for thresholds",
                        data.learning.scenes.size(), data.learning.cats.size(), data.setAside.scenes.size()),
             0);
    Schedule schedule(recipe, kept, data, progress, checkpoint);
    ModelData model;
    model.origin = "recipe " + recipe.name + ", seed " + std::to_string(seed);
    model.head =
        kept.head ? *kept.head : trainHeadLevel(data, recipe.head, root / Stream::Head, schedule.begin("head"));
    if (model.head.empty()) {
        throw Error("the pictures show nothing but heads; add some without a cat");
    }
    const std::vector<Subject> falseHeads = mineFalseHeads(data.learning, model.head, recipe.head.smallestRadius);
    const auto network = [&](const NetworkRecipe& own, Stream stream) {
        return own.layers.empty() ? NetworkLevel()
                                  : trainNetworkLevel(data, falseHeads, own, root / stream, schedule.begin(own.name));
    };
    model.screen = kept.screen ? *kept.screen : network(recipe.screen, Stream::Screen);
    model.network = kept.network ? *kept.network : network(recipe.network, Stream::Network);
    if (kept.svm) {
        model.svm = *kept.svm;
    } else if (recipe.svm.loss != SvmLoss::None) {
        model.svm =
            trainSvmLevel(data.learning.cats, falseHeads, recipe.svm, root / Stream::Svm, schedule.begin("svm"));
    }
    model.belly = kept.belly
                      ? *kept.belly
                      : trainBellyLevel(data, falseHeads, recipe.belly, root / Stream::Belly, schedule.begin("belly"));
    schedule.begin("score").note("calibrating", 0);
    model.calibration = calibrate(model, data.setAside, recipe, root / Stream::Calibration);
    return model;
}

} // namespace fctf
