#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "head/tiles.h"
#include "learners/booster.h"
#include "patch_network.h"
#include "pose_feature.h"

namespace fctf {

// models/default.toml explains each setting.

struct HeadRecipe {
    Lattice lattice;
    BoostingRecipe boosting;
    int scenes = 0;
    int views = 0;
    int positives = 0;
    int negatives = 0;
    double tilt = 0;
    double missRate = 0;
    double rejectionLoss = 0;
    double smallestRadius = 0;

    /// While the level is short nearly every cell survives it, so a few scenes give millions of negatives.
    [[nodiscard]] int scenesAfter(int learnt) const;
};

enum class SvmLoss { None, Structured, Binary, Rank };
enum class Transformation { Rotation, Mirror, Shift, Motion };

struct SvmRecipe {
    SvmLoss loss = SvmLoss::None;
    int slots = 0;
    std::vector<Transformation> transformations;
    double angle = 0;
    int turns = 0;
    int copies = 0;
    int falseHeads = 0;
    double cost = 0;
    double gap = 0;
    int passes = 0;

    [[nodiscard]] bool uses(Transformation kind) const { return std::ranges::count(transformations, kind) > 0; }
};

struct BodySvmRecipe {
    SvmLoss loss = SvmLoss::None;
    std::vector<Transformation> transformations;
    double angle = 0;
    int views = 0;
    double cost = 0;
    double gap = 0;
    int passes = 0;
    double odds = 1;
};

/// The views in one step.
inline constexpr std::size_t kNetworkBatch = 256;

struct NetworkRecipe {
    std::string name;
    /// With the layer of outputs; none for no network.
    std::vector<LayerShape> layers{};
    int steps = 0;
    double rate = 0;
    double decay = 0;
    double rejectionLoss = 0;
    double tilt = 0;
};

struct FeatureRecipe {
    std::vector<FeatureKind> kinds;
    std::vector<Frame> frames;
    bool turnEdges = false;
};

struct BellyRecipe {
    BoostingRecipe boosting;
    MapKind maps = MapKind::Graded;
    FeatureRecipe features;
    bool prior = false;
    int views = 0;
    double falseHeads = 0;
    double rejectionLoss = 0;
    double maxEvidence = 0;
};

struct AdaptationRecipe {
    double tilt = 0;
    double cost = 0;
    double strangers = 0;
};

struct Recipe {
    std::string name;
    /// The files' text, from which all the rest follows.
    std::string source;
    double setAside = 0;
    double truePositiveRate = 0;
    HeadRecipe head;
    NetworkRecipe screen{"screen"};
    NetworkRecipe network{"network"};
    SvmRecipe svm;
    BellyRecipe belly;
    BodySvmRecipe bodySvm;
    AdaptationRecipe adaptation;
};

/// The recipe that `toml` names as its base, with its settings in place. Throws an Error that starts with `name`.
Recipe parseRecipe(std::string_view toml, const std::string& name);

/// One of the recipes in models/, by name, or a file.
Recipe loadRecipe(const std::string& nameOrFile);

// Rough seconds of one core, for telling how much of a training is done. Only their ratios matter.
double effortOf(const HeadRecipe& recipe, int ferns);
double effortOf(const BellyRecipe& recipe, int ferns);
double effortOf(const NetworkRecipe& recipe);
double effortOf(const SvmRecipe& recipe, std::size_t cats);

} // namespace fctf
