#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <fctf/detector.h>
#include <fctf/json.h>

#include "hierarchy.h"

// Each command throws on a failure that stops it, and otherwise returns its exit status.
namespace fctf::cli {

/// A model file's contents, or the built-in model's for "default" or no name.
ModelData modelNamed(const std::filesystem::path& name);

struct SearchArguments {
    std::filesystem::path model;
    Options options;

    [[nodiscard]] Model loadModel() const;
};

struct Job {
    std::filesystem::path picture;
    /// Where to write it with its cats drawn, if anywhere.
    std::filesystem::path drawing{};
};

/// Searches the pictures side by side, and hands each report to `use`, in order, with its job's index.
/// A picture that fails is reported and the rest are still done. Returns whether none failed.
bool searchPictures(std::span<const Job> jobs, const SearchArguments& search,
                    const std::function<void(std::size_t, const PictureReport&)>& use);

struct DetectArguments {
    std::vector<std::filesystem::path> paths;
    std::filesystem::path drawFolder;
    SearchArguments search;
};

struct TrainArguments {
    std::vector<std::filesystem::path> labels;
    std::filesystem::path output;
    std::filesystem::path from;
    /// For each level, the model to take it from; empty if it is to be learnt.
    std::map<std::string, std::filesystem::path> keep{{"head", {}},  {"screen", {}}, {"network", {}}, {"svm", {}},
                                                      {"belly", {}}, {"body", {}},   {"body-svm", {}}};
    std::string recipe = "default";
    std::uint64_t seed = 1;
    int threads = 0;
};

struct EvalArguments {
    std::filesystem::path labels;
    /// With none, the labels decide.
    std::string criterion;
    std::filesystem::path report;
    std::filesystem::path curve;
    bool json = false;
    SearchArguments search{{}, {.threshold = 0}};
};

struct ImportArguments {
    std::vector<std::filesystem::path> paths;
    std::vector<std::filesystem::path> catFree;
    std::filesystem::path output;
    std::filesystem::path images;
    std::filesystem::path masks;
    std::vector<std::string> headClasses;
    std::vector<std::string> catClasses;
    std::string sequence;
    std::string name;
    bool findHeads = false;
    int threads = 0;
};

struct InspectArguments {
    std::filesystem::path subject;
    std::filesystem::path model;
    std::filesystem::path drawFolder;
    std::string feature;
    bool edges = false;
    bool frames = false;
    std::size_t limit = 200;
};

int importLabels(const ImportArguments& arguments);
int inspect(const InspectArguments& arguments);
int detect(const DetectArguments& arguments);
int train(const TrainArguments& arguments);
int eval(const EvalArguments& arguments);

} // namespace fctf::cli
