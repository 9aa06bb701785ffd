#include "recipe.h"

#include <algorithm>

#include <fctf/error.h>

#include "belly/belly_level.h"
#include "files.h"
#include "head/head_level.h"
#include "judges/head_svm.h"
#include "settings.h"

namespace fctf {

// The recipes in models/, in source files that the build writes.
std::string_view embeddedDefaultRecipe();
std::string_view embeddedQuickRecipe();
std::string_view embeddedJointRecipe();
std::string_view embeddedPartsRecipe();

namespace {

constexpr std::size_t kMaxRecipeBytes = std::size_t{1} << 20;

constexpr std::array kBuiltInNames{"default", "quick", "paper-hb", "paper-h+b"};

std::string_view builtIn(std::size_t index) {
    return std::array{embeddedDefaultRecipe, embeddedQuickRecipe, embeddedJointRecipe, embeddedPartsRecipe}[index]();
}

void readBoosting(Settings& settings, BoostingRecipe& recipe, int maxFerns) {
    settings.number("ferns", recipe.ferns, 1, maxFerns / 2);
    settings.number("block", recipe.block, kFernsPerStage, 512);
    settings.number("first_block", recipe.firstBlock, kFernsPerStage, 512);
    settings.choice("weights", recipe.weighting, {"logistic", "exponential"});
    settings.number("depth", recipe.depth, 1, kFernTests);
    settings.number("features", recipe.features, 1, 20'000);
    settings.number("candidates", recipe.candidates, 1, 20'000);
    settings.number("draws", recipe.draws, 100, 200'000);
    settings.number("shrinkage", recipe.shrinkage, 0.01, 1.0);
}

void readHead(Settings& settings, HeadRecipe& recipe) {
    settings.number("radius", recipe.lattice.headPixels, Lattice::kFewestPixels, Lattice::kMostPixels);
    settings.number("scales", recipe.lattice.scalesPerOctave, 2, Lattice::kMostScales);
    settings.number("row_step", recipe.lattice.rowCells, 1, Lattice::kMostRowCells);
    settings.choice("edges", recipe.lattice.maps, {"graded", "binary"});
    settings.number("smallest_radius", recipe.smallestRadius, 8.0, 100.0);
    readBoosting(settings, recipe.boosting, kMaxHeadFerns);
    settings.number("scenes", recipe.scenes, 1, 1'000'000);
    settings.number("views", recipe.views, 1, 1'000'000);
    settings.number("positives", recipe.positives, 100, 1'000'000);
    settings.number("negatives", recipe.negatives, 100, 1'000'000);
    settings.number("tilt", recipe.tilt, 0.0, 180.0);
    settings.number("miss_rate", recipe.missRate, 0.0, 0.5);
    settings.number("rejection_loss", recipe.rejectionLoss, 0.0, 0.5);
}

void readSvm(Settings& settings, SvmRecipe& recipe) {
    settings.choice("loss", recipe.loss, {"none", "structured", "binary", "rank"});
    settings.number("slots", recipe.slots, 1, kMaxSlots);
    settings.choices("transformations", recipe.transformations, {"rotation", "mirror", "shift", "motion"});
    settings.number("angle", recipe.angle, 0.0, 180.0);
    settings.number("turns", recipe.turns, 1, 36);
    settings.number("copies", recipe.copies, 0, 100);
    settings.number("false_heads", recipe.falseHeads, 1, 200'000);
    settings.number("cost", recipe.cost, 0.01, 1e7);
    settings.number("gap", recipe.gap, 1e-4, 0.9);
    settings.number("passes", recipe.passes, 2, 10'000);
}

void readBodySvm(Settings& settings, BodySvmRecipe& recipe) {
    settings.choice("loss", recipe.loss, {"none", "structured", "binary", "rank"});
    settings.check("loss", recipe.loss == SvmLoss::Structured ? "the body's loss must be none, binary or rank" : "");
    settings.choices("transformations", recipe.transformations, {"rotation", "mirror"});
    settings.number("angle", recipe.angle, 0.0, 180.0);
    settings.number("views", recipe.views, 10, 1'000'000);
    settings.number("odds", recipe.odds, 1e-3, 1e3);
    settings.number("cost", recipe.cost, 0.01, 1e7);
    settings.number("gap", recipe.gap, 1e-4, 0.9);
    settings.number("passes", recipe.passes, 2, 10'000);
}

LayerShape layerOf(const toml::node& node) {
    const auto part = [&](std::size_t index, auto type) {
        const auto value = numberWithin(toml::node_view(node)[index], type, std::numeric_limits<decltype(type)>::max());
        if (!value || node.as_array()->size() != 3) {
            reject(node.source(), "a layer must be [kernel, stride, outputs], such as [3, 2, 32]");
        }
        return *value;
    };
    return {part(0, std::uint8_t()), part(1, std::uint8_t()), part(2, std::uint16_t())};
}

void readNetwork(Settings& settings, NetworkRecipe& recipe) {
    if (settings.list("layers", recipe.layers, layerOf) && !recipe.layers.empty()) {
        recipe.layers.push_back({1, 1, kColumnBlock});
    }
    settings.check("layers", faultOf(recipe.layers));
    settings.number("steps", recipe.steps, 1, 10'000'000);
    settings.number("rate", recipe.rate, 1e-6, 0.1);
    settings.number("decay", recipe.decay, 0.0, 1.0);
    settings.number("rejection_loss", recipe.rejectionLoss, 0.0, 0.5);
    settings.number("tilt", recipe.tilt, 0.0, 180.0);
}

void readBelly(Settings& settings, BellyRecipe& recipe) {
    readBoosting(settings, recipe.boosting, kMaxBellyFerns);
    settings.number("views", recipe.views, 10, 200'000);
    settings.number("false_heads", recipe.falseHeads, 0.0, 0.9);
    settings.number("rejection_loss", recipe.rejectionLoss, 0.0, 0.5);
    settings.number("max_evidence", recipe.maxEvidence, 0.0, 1000.0);
    settings.flag("prior", recipe.prior);
    settings.choice("edges", recipe.maps, {"graded", "binary"});
    FeatureRecipe& features = recipe.features;
    settings.choices("kinds", features.kinds, {kFeatureKindNames.begin(), kFeatureKindNames.end()});
    settings.choices("frames", features.frames, {kFrameNames.begin(), kFrameNames.end()});
    settings.flag("turn_edges", features.turnEdges);
    settings.check("kinds", features.kinds.empty() ? "kinds must not be empty" : "");
    settings.check("frames", features.frames.empty() ? "frames must not be empty" : "");
    for (const FeatureKind kind : features.kinds) {
        const bool readsEdges = kind != FeatureKind::GreyDistance && kind != FeatureKind::BellyOffset;
        if (readsEdges && (kind >= FeatureKind::EdgeShare) != (recipe.maps == MapKind::Binary)) {
            for (const char* key : {"kinds", "edges"}) {
                settings.check(key, std::string("the kind ") + kFeatureKindNames[static_cast<int>(kind)] +
                                        " does not go with these edges");
            }
        }
    }
}

void readAdaptation(Settings& settings, AdaptationRecipe& recipe) {
    settings.number("tilt", recipe.tilt, 0.0, 180.0);
    settings.number("cost", recipe.cost, 1e-3, 1e6);
    settings.number("strangers", recipe.strangers, 0.0, 1.0);
    // Users' recipes for fctf 0.1.0 may have these.
    for (const char* unused : {"steps", "rate", "share"}) {
        double value = 0;
        settings.number(unused, value, 0.0, 1e6);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): bases are built in, and lead to the default
void apply(std::string_view text, Recipe& recipe) {
    const toml::table table = parseToml(text);
    Settings settings(table);
    std::size_t base = 0;
    settings.choice("base", base, {kBuiltInNames.begin(), kBuiltInNames.end()});
    if (text.data() != builtIn(0).data()) {
        apply(builtIn(base), recipe);
    }
    recipe.source += text;
    settings.number("set_aside", recipe.setAside, 0.01, 0.5);
    settings.number("true_positive_rate", recipe.truePositiveRate, 0.0, 1.0);
    settings.section("head", recipe.head, readHead);
    settings.section("screen", recipe.screen, readNetwork);
    settings.section("network", recipe.network, readNetwork);
    settings.section("svm", recipe.svm, readSvm);
    settings.section("belly", recipe.belly, readBelly);
    settings.section("body_svm", recipe.bodySvm, readBodySvm);
    settings.section("adaptation", recipe.adaptation, readAdaptation);
    settings.rejectUnknown();
}

} // namespace

int HeadRecipe::scenesAfter(int learnt) const {
    constexpr int kFernsForAllScenes = 256;
    const bool grows = boosting.firstBlock < boosting.block;
    return grows ? std::max(1, scenes * std::min(learnt + kFernsPerStage, kFernsForAllScenes) / kFernsForAllScenes)
                 : scenes;
}

Recipe parseRecipe(std::string_view toml, const std::string& name) {
    Recipe recipe;
    recipe.name = std::filesystem::path(name).stem().string();
    withErrorPrefix(name, [&] { apply(toml, recipe); });
    return recipe;
}

Recipe loadRecipe(const std::string& nameOrFile) {
    if (const auto* name = std::ranges::find(kBuiltInNames, nameOrFile); name != kBuiltInNames.end()) {
        return parseRecipe(builtIn(name - kBuiltInNames.begin()), nameOrFile);
    }
    if (!std::filesystem::exists(nameOrFile)) {
        throw Error(nameOrFile + ": no such recipe; give default, quick, paper-hb, paper-h+b or a TOML file");
    }
    return parseRecipe(readFile(nameOrFile, kMaxRecipeBytes), nameOrFile);
}

namespace {

// `sampling(learnt)` is the effort of drawing the samples of the block that follows so many ferns.
template <typename Sampling> double boostingEffort(const BoostingRecipe& recipe, int ferns, const Sampling& sampling) {
    double effort = 0;
    for (int learnt = 0; learnt < ferns; learnt += recipe.blockAfter(learnt)) {
        effort += sampling(learnt);
    }
    return effort + 0.5e-9 * ferns * (recipe.depth + 1) * std::min(recipe.candidates, recipe.features) * recipe.draws;
}

} // namespace

double effortOf(const HeadRecipe& recipe, int ferns) {
    const bool windows = recipe.lattice.maps == MapKind::Binary;
    return boostingEffort(recipe.boosting, ferns, [&](int learnt) {
        return (windows ? 10e-3 : 0.9e-3) * recipe.scenesAfter(learnt) + (windows ? 600e-6 : 150e-6) * recipe.views +
               (windows ? 15e-9 : 3e-9) * recipe.boosting.features * (recipe.positives + recipe.negatives);
    });
}

double effortOf(const BellyRecipe& recipe, int ferns) {
    return boostingEffort(recipe.boosting, ferns, [&](int learnt) {
        return recipe.views * (300e-6 + 0.5e-6 * learnt * recipe.boosting.depth + 30e-9 * recipe.boosting.features);
    });
}

double effortOf(const NetworkRecipe& recipe) {
    double view = recipe.layers.empty() ? 0 : 50e-6;
    for (const Convolution& layer : convolutionsOf(recipe.layers)) {
        view += 33e-12 * layer.outputSize() * layer.depth();
    }
    return view * kNetworkBatch * recipe.steps;
}

double effortOf(const SvmRecipe& recipe, std::size_t cats) {
    const int turns = recipe.uses(Transformation::Rotation) ? 2 * recipe.turns + 1 : 1;
    const int all =
        turns * (recipe.uses(Transformation::Mirror) ? 2 : 1) * (recipe.uses(Transformation::Shift) ? 5 : 1);
    const double pass =
        40e-6 * (static_cast<double>(cats) + recipe.falseHeads) * (recipe.copies > 0 ? recipe.copies : all);
    return recipe.loss == SvmLoss::None ? 0 : pass * std::min(recipe.passes, 10);
}

} // namespace fctf
