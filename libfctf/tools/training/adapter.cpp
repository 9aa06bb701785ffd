#include "adapter.h"

#include <fctf/detector.h>

#include "evaluation/scoring.h"
#include "false_heads.h"
#include "network_trainer.h"
#include "parallel.h"

namespace fctf {
namespace {

enum class Stream { Screen, Network };

// More steps on few cats would only bend the networks to those, at the cost of all others.
constexpr std::size_t kStepsPerCat = 2;

std::string resultOn(const Originals& pictures, const ModelData& data) {
    const Model model(std::make_shared<Hierarchy>(data));
    std::vector<ScoredPicture> scored(pictures.count);
    parallelFor(pictures.count, [&](std::size_t i) {
        const Scene scene = pictures.read(i);
        scored[i] = {scene.cats, Detector(model, {.threads = 1}).detect(scene.view())};
    });
    const Evaluation result = evaluate(scored, Criterion::Head);
    const std::string found =
        cv::format("cats found: %.0f of %zu; ", result.recall * static_cast<double>(result.cats), result.cats);
    return (result.cats > 0 ? found : "") +
           cv::format("false alarms: %.0f", result.falseAlarms * static_cast<double>(result.pictures));
}

} // namespace

ModelData adapt(ModelData model, std::span<const Scene> scenes, const Originals& originals, const Recipe& recipe,
                std::uint64_t seed, const Progress& progress, Checkpoint& checkpoint) {
    Collection collection;
    std::ranges::for_each(scenes, [&](const Scene& scene) { collection.add(scene); });
    progress("before, " + resultOn(originals, model), 0);
    if (!collection.cats.empty()) {
        const std::vector<Subject> falseHeads = mineFalseHeads(collection, model.head);
        AdaptationRecipe tuning = recipe.adaptation;
        tuning.steps = static_cast<int>(std::min<std::size_t>(tuning.steps, kStepsPerCat * collection.cats.size()));
        const auto tune = [&](NetworkLevel& level, const std::string& name, Stream stream, double from, double share) {
            const Progress part = [&](const std::string& line, double done) { progress(line, from + share * done); };
            if (level.layers.empty()) {
                part("the model has no " + name + " to learn from the cats", 1);
            } else {
                level = tuneNetworkLevel(level, collection.cats, falseHeads, tuning, Seed(seed) / stream,
                                         {name, part, checkpoint});
            }
        };
        tune(model.screen, "screen", Stream::Screen, 0.05, 0.25);
        tune(model.network, "network", Stream::Network, 0.3, 0.6);
    }
    model.decoys = mineDecoys(model, originals);
    model.origin += cv::format("; adapted to %zu pictures with %zu cats", scenes.size(), collection.cats.size());
    progress(cv::format("it remembers %zu things that are no cat", model.decoys.size()), 0.95);
    progress("after, " + resultOn(originals, model), 1);
    return model;
}

} // namespace fctf
