#include "training/recipe.h"

#include <algorithm>
#include <set>
#include <sstream>

#include <toml++/toml.h>

#include <fctf/error.h>

#include "files/read_file.h"
#include "model/format.h"

namespace fctf {

// The recipes in models/, in source files that the build writes.
std::string_view embeddedDefaultRecipe();
std::string_view embeddedQuickRecipe();

namespace {

constexpr std::size_t kMaxRecipeBytes = std::size_t{1} << 20;

[[noreturn]] void reject(const toml::source_region& where, const std::string& problem) {
    throw Error("line " + std::to_string(where.begin.line) + ": " + problem);
}

/// Copies the settings that a table has over those already there.
class Settings {
public:
    explicit Settings(const toml::table& table) : table_(table) {}

    template <typename T> void number(const std::string& key, T& value, T low, T high) {
        if (const toml::node* node = find(key)) {
            const std::optional<T> given = node->is_number() ? node->value<T>() : std::nullopt;
            if (!given || !(*given >= low && *given <= high)) {
                std::ostringstream problem;
                problem << key << " must be a " << (std::is_integral_v<T> ? "whole " : "") << "number from " << low
                        << " to " << high;
                reject(node->source(), problem.str());
            }
            value = *given;
        }
    }

    void ferns(const std::string& key, int& value, int most) {
        number(key, value, kFernsPerStage, most);
        if (value % kFernsPerStage != 0) {
            reject(find(key)->source(), key + " must be a multiple of " + std::to_string(kFernsPerStage));
        }
    }

    void flag(const std::string& key, bool& value) {
        if (const toml::node* node = find(key)) {
            if (!node->is_boolean()) {
                reject(node->source(), key + " must be true or false");
            }
            value = node->value_or(false);
        }
    }

    /// `names` are in the order of the enumeration.
    template <typename Enum>
    void choices(const std::string& key, std::vector<Enum>& values, const std::vector<std::string>& names) {
        const toml::node* node = find(key);
        if (node == nullptr) {
            return;
        }
        std::string problem = key + " must be a list of one or more of:";
        for (const std::string& name : names) {
            problem += " \"" + name + "\"";
        }
        if (!node->is_array() || node->as_array()->empty()) {
            reject(node->source(), problem);
        }
        values.clear();
        for (const toml::node& item : *node->as_array()) {
            const auto name = std::ranges::find(names, item.value_or(std::string()));
            if (name == names.end()) {
                reject(item.source(), problem);
            }
            values.push_back(static_cast<Enum>(name - names.begin()));
        }
    }

    template <typename Part> void section(const std::string& key, Part& part, void (*read)(Settings&, Part&)) {
        if (const toml::node* node = find(key)) {
            if (!node->is_table()) {
                reject(node->source(), key + " must be a section, headed [" + key + "]");
            }
            Settings settings(*node->as_table());
            read(settings, part);
            settings.rejectUnknown();
        }
    }

    void rejectUnknown() const {
        for (const auto& [key, node] : table_) {
            if (!known_.contains(std::string(key.str()))) {
                reject(key.source(), "there is no setting \"" + std::string(key.str()) + "\" here");
            }
        }
    }

private:
    const toml::node* find(const std::string& key) {
        known_.insert(key);
        return table_.get(key);
    }

    const toml::table& table_;
    std::set<std::string> known_;
};

void readBoosting(Settings& settings, BoostingRecipe& recipe, int maxFerns) {
    settings.ferns("ferns", recipe.ferns, maxFerns);
    settings.ferns("block", recipe.block, 512);
    settings.number("depth", recipe.depth, 1, kFernTests);
    settings.number("features", recipe.features, 1, 20'000);
    settings.number("candidates", recipe.candidates, 1, 20'000);
    settings.number("draws", recipe.draws, 100, 200'000);
    settings.number("shrinkage", recipe.shrinkage, 0.01, 1.0);
}

void readHead(Settings& settings, HeadRecipe& recipe) {
    readBoosting(settings, recipe.boosting, kMaxHeadFerns);
    settings.number("scenes", recipe.scenes, 1, 1'000'000);
    settings.number("views", recipe.views, 1, 1'000'000);
    settings.number("positives", recipe.positives, 100, 1'000'000);
    settings.number("negatives", recipe.negatives, 100, 1'000'000);
    settings.number("tilt", recipe.tilt, 0.0, 180.0);
    settings.number("miss_rate", recipe.missRate, 0.0, 0.5);
    settings.number("rejection_loss", recipe.rejectionLoss, 0.0, 0.5);
}

void readBelly(Settings& settings, BellyRecipe& recipe) {
    readBoosting(settings, recipe.boosting, kMaxBellyFerns);
    settings.number("views", recipe.views, 10, 200'000);
    settings.number("false_heads", recipe.falseHeads, 0.0, 0.9);
    settings.number("rejection_loss", recipe.rejectionLoss, 0.0, 0.5);
    settings.choices(
        "kinds", recipe.kinds,
        {"edge-proportion", "orientation-distance", "grey-distance", "proportion-difference", "belly-offset"});
    settings.choices("frames", recipe.frames, {"head", "belly", "head-belly"});
    settings.flag("turn_edges", recipe.turnEdges);
}

void apply(std::string_view text, Recipe& recipe) {
    try {
        const toml::table table = toml::parse(text);
        Settings settings(table);
        settings.number("set_aside", recipe.setAside, 0.01, 0.5);
        settings.section("head", recipe.head, readHead);
        settings.section("belly", recipe.belly, readBelly);
        settings.rejectUnknown();
    } catch (const toml::parse_error& error) {
        reject(error.source(), std::string(error.description()));
    }
}

} // namespace

Recipe parseRecipe(std::string_view toml, const std::string& name) {
    Recipe recipe;
    recipe.name = std::filesystem::path(name).stem().string();
    try {
        apply(embeddedDefaultRecipe(), recipe);
        apply(toml, recipe);
    } catch (const Error& error) {
        throw Error(name + ": " + error.what());
    }
    return recipe;
}

Recipe loadRecipe(const std::string& nameOrFile) {
    if (nameOrFile == "default" || nameOrFile == "quick") {
        return parseRecipe(nameOrFile == "quick" ? embeddedQuickRecipe() : "", nameOrFile);
    }
    if (!std::filesystem::exists(nameOrFile)) {
        throw Error(nameOrFile + ": no such recipe; give default, quick or a TOML file");
    }
    return parseRecipe(readFile(nameOrFile, kMaxRecipeBytes), nameOrFile);
}

} // namespace fctf
