#include <map>

#include <fctf/error.h>

#include "attempts.h"
#include "commands.h"
#include "importing/formats.h"
#include "importing/importer.h"
#include "inspection/descriptions.h"
#include "list_files.h"
#include "pictures/pictures.h"
#include "write_file.h"

namespace fctf::cli {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> annotationFiles(const std::vector<fs::path>& paths) {
    std::vector<fs::path> files;
    for (const fs::path& path : paths) {
        const std::vector<fs::path> found =
            fs::is_directory(path) ? filesIn(path, isAnnotationFile) : std::vector{path};
        if (found.empty()) {
            throw Error(path.string() +
                        ": the folder holds no annotations; if its pictures show no cat, give it with --cat-free");
        }
        files.insert(files.end(), found.begin(), found.end());
    }
    return files;
}

// Classes that are not known to be cats make their pictures cat-free, so the user must see which they were.
void reportClasses(const std::vector<Annotation>& annotations, const Vocabulary& vocabulary) {
    constexpr std::size_t kNamed = 100;
    std::map<std::string, int> others;
    bool anyCat = false;
    for (const Annotation& annotation : annotations) {
        anyCat = anyCat || !annotation.cats.empty();
        for (const Shape& shape : annotation.shapes) {
            if (vocabulary.partOf(shape) == Part::Other) {
                ++others[shape.name];
            } else {
                anyCat = true;
            }
        }
    }
    std::string list;
    std::size_t named = 0;
    for (const auto& [name, count] : others) {
        list += ++named > kNamed ? "" : cv::format("%s\"%s\" (%d)", list.empty() ? "" : ", ", name.c_str(), count);
    }
    list += named > kNamed ? " and more" : "";
    if (!anyCat && !others.empty()) {
        throw Error("none of these classes is known to be a cat: " + list +
                    ". Name yours with --head-class or --cat-class, or give the pictures with --cat-free");
    }
    if (!others.empty()) {
        printNote("taken not to be cats: " + list);
    }
}

void reportHeadless(const std::vector<fs::path>& pictures, bool sought) {
    constexpr std::size_t kNamed = 10;
    for (const fs::path& picture : std::span(pictures).first(std::min(pictures.size(), kNamed))) {
        printNote(picture.string() + ": left out, as a cat or a belly in it has no head");
    }
    if (pictures.size() > kNamed) {
        printNote(cv::format("and %zu more", pictures.size() - kNamed));
    }
    if (!pictures.empty() && !sought) {
        printNote("--find-heads lets the model propose those heads; --head-class cat says that the boxes are heads");
    }
}

// One file's cats are not to be taken for background because another file, or --cat-free, has none there.
std::vector<LabelledPicture> withoutRepeats(const std::vector<LabelledPicture>& all) {
    std::vector<LabelledPicture> pictures;
    std::map<fs::path, std::size_t> known;
    for (const LabelledPicture& picture : all) {
        const auto [entry, isNew] = known.try_emplace(fs::weakly_canonical(picture.file), pictures.size());
        if (isNew) {
            pictures.push_back(picture);
        } else if (pictures[entry->second].cats != picture.cats) {
            throw Error(picture.file.string() + ": it is given twice, with different cats; leave one out");
        }
    }
    return pictures;
}

} // namespace

int importLabels(const ImportArguments& arguments) {
    if (arguments.paths.empty() && arguments.catFree.empty()) {
        throw Error("there is nothing to import; give annotations, or pictures with --cat-free");
    }
    if (fs::exists(arguments.output)) {
        throw Error(arguments.output.string() +
                    ": the file exists, and may hold corrections; remove it or choose another name");
    }
    checkWritable(arguments.output);
    for (const fs::path& folder : {arguments.images, arguments.masks}) {
        if (!folder.empty() && !fs::is_directory(folder)) {
            throw Error(folder.string() + ": no such folder");
        }
    }
    const ImportOptions options{{arguments.headClasses, arguments.catClasses},
                                arguments.images,
                                arguments.masks,
                                arguments.findHeads ? std::optional(Model::builtIn()) : std::nullopt};
    Attempts attempts;
    std::vector<fs::path> headless;
    std::vector<LabelledPicture> pictures = arenaOf(arguments.threads).execute([&] {
        const std::vector<Annotation> annotations =
            joined(attempts.run(annotationFiles(arguments.paths), readAnnotations));
        reportClasses(annotations, options.vocabulary);
        std::vector<LabelledPicture> imported;
        for (const Imported& outcome : attempts.run(
                 annotations, [&](const Annotation& annotation) { return importPicture(annotation, options); })) {
            if (outcome.headless) {
                headless.push_back(outcome.picture.file);
            } else if (!outcome.picture.file.empty()) {
                imported.push_back(outcome.picture);
            }
        }
        return imported;
    });
    for (const fs::path& path : arguments.catFree) {
        for (const fs::path& file : picturesAt(path)) {
            pictures.push_back({file, {}});
        }
    }
    reportHeadless(headless, arguments.findHeads);
    pictures = withoutRepeats(pictures);
    if (pictures.empty()) {
        throw Error("no picture could be imported");
    }
    for (LabelledPicture& picture : pictures) {
        picture.sequence = arguments.sequence;
    }
    writeLabels(arguments.output, pictures);
    printNote(describe(pictures) + "wrote " + arguments.output.string());
    return attempts.allDone ? EXIT_SUCCESS : EXIT_FAILURE;
}

} // namespace fctf::cli
