#include <numeric>

#include <fctf/opencv.h>

#include "commands.h"
#include "console.h"
#include "inspection/descriptions.h"
#include "inspection/figures.h"
#include "labels/fit.h"
#include "list_files.h"
#include "outputs.h"

namespace fctf::cli {
namespace {

namespace fs = std::filesystem;

void printLines(const std::string& lines) {
    printLine(lines.substr(0, lines.size() - 1));
}

std::vector<Label> catsFound(const Model& model, const cv::Mat& picture) {
    Detector detector(model, {.threads = 1});
    std::vector<Label> cats;
    for (const Cat& cat : fctf::detect(detector, picture)) {
        cats.push_back({cat.headSeen ? cat.head : Circle(), cat.belly, false, cat.tilt, cat.body});
    }
    return cats;
}

// Without labels, the poses are those that the model finds.
void drawAll(const InspectArguments& arguments, const std::vector<LabelledPicture>& pictures, bool labelled,
             Attempts& attempts) {
    const ModelData data = modelNamed(arguments.model);
    const Model model(std::make_shared<Hierarchy>(data));
    std::optional<ChosenFeature> feature;
    if (!arguments.feature.empty()) {
        printLine(arguments.feature + " is " + feature.emplace(data, arguments.feature).description());
    }
    std::vector<Job> jobs;
    jobs.reserve(pictures.size());
    for (const LabelledPicture& picture : pictures) {
        jobs.push_back({picture.file, picture.file.filename()});
    }
    placeDrawings(jobs, arguments.drawFolder, arguments.model);
    fs::create_directories(arguments.drawFolder);
    std::vector<std::size_t> chosen(std::min(jobs.size(), arguments.limit));
    std::iota(chosen.begin(), chosen.end(), 0);
    const std::vector<int> drawn = attempts.run(chosen, [&](std::size_t i) {
        cv::Mat picture = readLabelled(pictures[i], Colours::Bgr);
        if (arguments.edges) {
            picture = edgeSheet(picture, data.get(kHeadSection).lattice.maps);
        } else {
            const std::vector<Label> cats = labelled ? pictures[i].cats : catsFound(model, picture);
            drawLabels(cats, picture);
            for (const Label& cat : cats) {
                // Frames and features are laid out from a head.
                if (cat.hasHead() && arguments.frames) {
                    drawFrames(cat, picture);
                } else if (cat.hasHead() && feature) {
                    feature->draw(cat, picture);
                }
            }
        }
        writePicture(jobs[i].drawing, picture);
        return 1;
    });
    printNote(cv::format("drew %td of %zu pictures into %s", std::ranges::count(drawn, 1), jobs.size(),
                         arguments.drawFolder.c_str()));
}

} // namespace

int inspect(const InspectArguments& arguments) {
    const fs::path& subject = arguments.subject;
    const std::string extension = extensionOf(subject);
    const bool draws = !arguments.drawFolder.empty();
    Attempts attempts;
    if (extension == ".csv" || extension == ".tsv" || extension == ".txt") {
        const std::vector<LabelledPicture> pictures = readLabels(subject);
        printLines(describe(pictures));
        attempts.source = subject.string() + ": ";
        const std::size_t drawn = draws ? std::min(arguments.limit, pictures.size()) : 0;
        if (draws) {
            drawAll(arguments, pictures, true, attempts);
        }
        attempts.run(std::vector(pictures.begin() + static_cast<std::ptrdiff_t>(drawn), pictures.end()),
                     [](const LabelledPicture& picture) { return readLabelled(picture, Colours::Grey).size(); });
    } else if (subject != "default" && (fs::is_directory(subject) || hasPictureExtension(subject))) {
        if (!draws) {
            throw Error(subject.string() + ": pictures can only be drawn; give --draw and a folder");
        }
        std::vector<LabelledPicture> pictures;
        for (const fs::path& file : picturesAt(subject)) {
            pictures.push_back({file, {}});
        }
        drawAll(arguments, pictures, false, attempts);
    } else if (draws) {
        throw Error(subject.string() + ": --draw needs labels or pictures; give the model with --model");
    } else {
        printLines(describe(modelNamed(subject)));
    }
    return attempts.allDone ? EXIT_SUCCESS : EXIT_FAILURE;
}

} // namespace fctf::cli
