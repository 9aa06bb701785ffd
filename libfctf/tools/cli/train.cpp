#include "adapter.h"
#include "commands.h"
#include "console.h"
#include "files.h"
#include "labels/fit.h"
#include "looks/looks_level.h"
#include "model_format.h"
#include "outputs.h"
#include "parallel.h"
#include "trainer.h"
#include "views/collection.h"
#include "write_file.h"

namespace fctf::cli {
namespace {

namespace fs = std::filesystem;

/// The checksum of all that decides the model, so that a training resumes only from its own checkpoint.
struct Fingerprint {
    std::uint32_t checksum = 0;

    template <typename... Values> void add(const Values&... values) {
        Writer writer;
        writer(values...);
        checksum = checksumOf(writer.bytes, checksum);
    }

    void add(const Scene& scene) {
        checksum = checksumOf({scene.grey.ptr<char>(), scene.grey.total()}, checksum);
        add(scene.grey.cols, scene.sequence, scene.name);
        for (const Label& cat : scene.cats) {
            add(cat.head, cat.belly.value_or(Point{-1, -1}), cat.ignore, cat.tilt.value_or(360),
                cat.body.value_or(Box()));
        }
    }
};

// The sets and their files' names must outlive it.
Originals originalsOf(std::span<const std::vector<LabelledPicture>> sets, std::span<const fs::path> files) {
    std::size_t count = 0;
    for (const auto& set : sets) {
        count += set.size();
    }
    return {count, [=](std::size_t i) {
                std::size_t set = 0;
                while (i >= sets[set].size()) {
                    i -= sets[set++].size();
                }
                const LabelledPicture& picture = sets[set][i];
                return withErrorPrefix(files[set].string(), [&] {
                    return Scene{readLabelled(picture, Colours::Grey), picture.cats,
                                 picture.sequence.empty() ? "" : std::to_string(set) + ' ' + picture.sequence};
                });
            }};
}

} // namespace

int train(const TrainArguments& arguments) {
    const Recipe recipe = loadRecipe(arguments.recipe);
    std::vector<std::vector<LabelledPicture>> sets;
    std::string names;
    for (const fs::path& labels : arguments.labels) {
        sets.push_back(readLabels(labels));
        names += (names.empty() ? "" : ", ") + labels.string();
    }
    const std::vector<LabelledPicture> pictures = joined(sets);
    const std::optional<ModelData> base =
        arguments.from.empty() ? std::nullopt : std::optional(modelNamed(arguments.from));
    Fingerprint fingerprint;
    fingerprint.add(std::string(FCTF_VERSION), recipe.source, arguments.seed);
    KeptLevels kept;
    std::vector<fs::path> inputs = arguments.labels;
    inputs.insert(inputs.end(), {arguments.recipe, arguments.from});
    for (const auto& [level, file] : arguments.keep) {
        if (!file.empty()) {
            fingerprint.add(level, kept[level] = modelNamed(file).sections[level]);
            inputs.push_back(file);
        }
    }
    if (const fs::path& file = arguments.keep.at("body"); !file.empty()) {
        if (kept["body"].empty()) {
            throw Error(file.string() + ": the model has no body level to keep");
        }
        kept[kLooksSection.tag] = modelNamed(file).sections[kLooksSection.tag];
    }
    if (const fs::path& file = arguments.keep.at("body-svm");
        !file.empty() && !kept["body-svm"].empty() && modelNamed(file).sections["body"] != kept["body"]) {
        throw Error(file.string() + ": its SVM is for its own body level; give --keep-body the same model");
    }
    checkOutput(arguments.output, "FCTF\r\n", inputs, pictures);

    ProgressLog log;
    log.print("reading " + std::to_string(pictures.size()) + " pictures");
    const Progress progress = [&](const std::string& line, double done) { log.print(line, done); };
    fs::path checkpointFile;
    const auto fromNothing = [&] {
        std::vector<Scene> scenes;
        for (std::size_t i = 0; i < sets.size(); ++i) {
            withErrorPrefix(arguments.labels[i].string(),
                            [&] { std::ranges::move(loadScenes(sets[i]), std::back_inserter(scenes)); });
        }
        return withErrorPrefix(names, [&] {
            std::ranges::for_each(scenes, [&](const Scene& scene) { fingerprint.add(scene); });
            checkpointFile = arguments.output.string() + cv::format(".%08x.checkpoint", fingerprint.checksum);
            Checkpoint checkpoint(checkpointFile);
            if (!checkpoint.empty()) {
                log.print("going on from " + checkpointFile.string());
            }
            return fctf::train(scenes, recipe, arguments.seed, kept, progress, checkpoint);
        });
    };
    const ModelData model = arenaOf(arguments.threads).execute([&] {
        return base ? adapt(*base, originalsOf(sets, arguments.labels), recipe.adaptation, arguments.seed, progress)
                    : fromNothing();
    });
    writeFile(arguments.output, encodeModel(model));
    fs::remove(checkpointFile);
    log.print("wrote " + arguments.output.string());
    return EXIT_SUCCESS;
}

} // namespace fctf::cli
