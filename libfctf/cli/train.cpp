#include <fctf/error.h>

#include "commands.h"
#include "compute/parallel.h"
#include "console.h"
#include "files/write_file.h"
#include "model/format.h"
#include "scenes/collection.h"
#include "training/trainer.h"

namespace fctf::cli {
namespace {

void checkOutput(const TrainArguments& arguments, std::span<const LabelledPicture> pictures) {
    const auto isOutput = [&](const std::filesystem::path& input) {
        std::error_code missing;
        return std::filesystem::equivalent(input, arguments.output, missing);
    };
    if (isOutput(arguments.labels) || isOutput(arguments.recipe) ||
        std::ranges::any_of(pictures, isOutput, &LabelledPicture::file)) {
        throw Error(arguments.output.string() + ": the model would overwrite this input; choose another name");
    }
    checkWritable(arguments.output);
}

} // namespace

int train(const TrainArguments& arguments) {
    const Recipe recipe = loadRecipe(arguments.recipe);
    const std::vector<LabelledPicture> pictures = readLabels(arguments.labels);
    std::optional<HeadLevel> keptHead;
    if (!arguments.keepHead.empty()) {
        keptHead = readModel(arguments.keepHead).head;
    }
    checkOutput(arguments, pictures);

    const ProgressLog log;
    log.print("reading " + std::to_string(pictures.size()) + " pictures");
    const ModelData model = arenaOf(arguments.threads).execute([&] {
        const std::vector<Scene> scenes = loadScenes(pictures);
        try {
            return fctf::train(scenes, recipe, arguments.seed, keptHead,
                               [&](const std::string& line) { log.print(line); });
        } catch (const Error& error) {
            throw Error(arguments.labels.string() + ": " + error.what());
        }
    });
    writeFile(arguments.output, encodeModel(model));
    log.print("wrote " + arguments.output.string());
    return EXIT_SUCCESS;
}

} // namespace fctf::cli
