#include "trainer.h"

#include <fctf/error.h>

#include "body/body_level.h"
#include "calibrator.h"
#include "judges/head_network.h"
#include "levels/belly_trainer.h"
#include "levels/body_svm_trainer.h"
#include "levels/false_heads.h"
#include "levels/head_trainer.h"
#include "levels/network_trainer.h"
#include "levels/svm_trainer.h"
#include "looks/looks_level.h"
#include "recipe.h"

namespace fctf {
namespace {

enum class Branch { Split, Head, Belly, Calibration, Svm, Network, Screen, BodySvm, Strangers };

/// How one section of a model is learnt, from the data and the sections before it.
struct Step {
    std::string tag;
    /// 0 if the recipe leaves it out.
    double effort = 0;
    std::function<void(const Journal&)> learn;
};

void run(const std::vector<Step>& steps, const Progress& progress, Checkpoint& checkpoint) {
    double total = 0;
    for (const Step& step : steps) {
        total += step.effort;
    }
    double done = 0;
    for (const Step& step : steps) {
        const auto report = [&](const std::string& line, double share) {
            progress(line, (done + share * step.effort) / total);
        };
        step.learn({step.tag, report, checkpoint});
        done += step.effort;
    }
}

} // namespace

ModelData train(std::span<const Scene> scenes, const Recipe& recipe, std::uint64_t seed, const KeptLevels& kept,
                const Progress& progress, Checkpoint& checkpoint) {
    const Seed root(seed);
    const Split data = splitScenes(scenes, recipe.setAside, root / Branch::Split);
    const Split bodies = splitAsForBodies(scenes);
    ModelData model;
    model.set(kOriginSection, "recipe " + recipe.name + ", seed " + std::to_string(seed));
    std::vector<Step> steps;
    const auto add = [&](const auto& section, double effort, auto learn) {
        if (const auto level = kept.find(section.tag); level != kept.end()) {
            if (!level->second.empty()) {
                model.sections.insert(*level);
            }
        } else if (effort > 0) {
            steps.push_back(
                {section.tag, effort, [&, learn](const Journal& journal) { model.set(section, learn(journal)); }});
        }
    };
    std::optional<std::vector<Subject>> mined;
    const auto falseHeads = [&]() -> std::span<const Subject> {
        return mined
                   ? *mined
                   : mined.emplace(mineFalseHeads(data.learning, model.get(kHeadSection), recipe.head.smallestRadius));
    };

    // Only models/body/train.py makes these two.
    add(kBodySection, 0, [](const Journal&) { return BodyLevel(); });
    add(kLooksSection, 0, [](const Journal&) { return LooksLevel(); });
    add(kHeadSection, effortOf(recipe.head, recipe.head.boosting.ferns), [&](const Journal& journal) {
        HeadLevel level = trainHeadLevel(data, recipe.head, root / Branch::Head, journal);
        if (level.empty()) {
            throw Error("the pictures show nothing but heads; add some without a cat");
        }
        return level;
    });
    add(kScreenSection, effortOf(recipe.screen), [&](const Journal& journal) {
        return trainNetworkLevel(data, falseHeads(), recipe.screen, root / Branch::Screen, journal);
    });
    add(kNetworkSection, effortOf(recipe.network), [&](const Journal& journal) {
        return trainNetworkLevel(data, falseHeads(), recipe.network, root / Branch::Network, journal);
    });
    add(kSvmSection, effortOf(recipe.svm, data.learning.cats.size()), [&](const Journal& journal) {
        return trainSvmLevel(data.learning.cats, falseHeads(), recipe.svm, root / Branch::Svm, journal);
    });
    add(kBellySection, effortOf(recipe.belly, recipe.belly.boosting.ferns), [&](const Journal& journal) {
        return trainBellyLevel(data, falseHeads(), recipe.belly, root / Branch::Belly, journal);
    });
    const bool byBody = model.has(kBodySection.tag);
    if ((!steps.empty() || !byBody) && data.setAside.catsWithBellies.empty()) {
        throw Error("training from nothing needs at least two pictures of cats that have a head, belly_x and belly_y, "
                    "not both of "
                    "one sequence; to adapt the built-in model instead, give --from default");
    }
    const Split& last = byBody ? bodies : data;
    if (last.setAside.catFree.size() == last.setAside.scenes.size() || last.learning.scenes.empty()) {
        throw Error("a model with a body level needs more pictures of cats that have body_left, body_top, body_right "
                    "and body_bottom; one in 16 is set aside for its score");
    }
    const bool judged = byBody && recipe.bodySvm.loss != SvmLoss::None;
    add(kBodySvmSection, judged ? 0.003 * recipe.bodySvm.views : 0, [&](const Journal& journal) {
        return trainBodySvm(model, bodies.learning, recipe.bodySvm, root / Branch::BodySvm, journal);
    });
    add(kCalibrationSection, 0.015 * static_cast<double>(last.setAside.scenes.size()), [&](const Journal& journal) {
        journal.note("fitting the score", 0);
        return calibrate(model, last.setAside, recipe, root / Branch::Calibration);
    });
    const int strangerViews = model.has(kLooksSection.tag) ? (recipe.bodySvm.views + 4) / 5 : 0;
    add(kStrangersSection, 0.005 * strangerViews, [&](const Journal& journal) {
        journal.note("searching the views", 0);
        return findStrangers(model, bodies.learning, strangerViews, root / Branch::Strangers);
    });
    progress(cv::format("learning from %zu pictures; %zu are set aside for thresholds", last.learning.scenes.size(),
                        last.setAside.scenes.size()),
             0);
    run(steps, progress, checkpoint);
    return model;
}

} // namespace fctf
