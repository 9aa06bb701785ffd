#include <map>
#include <set>

#include "commands.h"
#include "console.h"
#include "footage.h"
#include "frames.h"
#include "importing/importer.h"
#include "inspection/descriptions.h"
#include "pictures/pictures.h"
#include "write_file.h"

namespace fctf::cli {
namespace {

namespace fs = std::filesystem;

// Classes that are not known to be cats make their pictures cat-free, so the user must see which they were.
// Gives the files that have a cat.
std::set<fs::path> reportClasses(const std::vector<Annotation>& annotations, const Vocabulary& vocabulary) {
    constexpr std::size_t kNamed = 100;
    std::map<std::string, int> others;
    std::set<fs::path> withCats;
    for (const Annotation& annotation : annotations) {
        bool anyCat = !annotation.cats.empty();
        const auto count = [&](const Shape& shape) {
            if (vocabulary.partOf(shape) == Part::Other) {
                ++others[shape.name];
            } else {
                anyCat = true;
            }
        };
        std::ranges::for_each(annotation.shapes, count);
        std::ranges::for_each(annotation.flags, [&](const std::string& flag) { count({flag, {}}); });
        if (anyCat) {
            withCats.insert(annotation.source);
        }
    }
    std::string list;
    std::size_t named = 0;
    for (const auto& [name, count] : others) {
        list += ++named > kNamed ? "" : cv::format("%s\"%s\" (%d)", list.empty() ? "" : ", ", name.c_str(), count);
    }
    list += named > kNamed ? " and more" : "";
    if (withCats.empty() && !others.empty()) {
        throw Error("none of these classes is known to be a cat: " + list +
                    ". Name yours with --head-class or --cat-class, or give the pictures with --cat-free");
    }
    if (!others.empty()) {
        printNote("taken not to be cats: " + list);
    }
    return withCats;
}

/// A picture, and all that is said of it.
struct Subject {
    fs::path file;
    /// Without those from a set that has no cats, such as COCO's people, unless there are no others.
    std::vector<const Annotation*> annotations{};
    bool fromCatlessSet = true;
};

std::vector<Subject> subjectsOf(const std::vector<Annotation>& annotations, const std::set<fs::path>& withCats,
                                const ImportOptions& options, Attempts& attempts) {
    const std::vector<fs::path> files =
        attempts.run(annotations, [&](const Annotation& annotation) { return pictureOf(annotation, options); });
    std::vector<Subject> subjects;
    std::map<fs::path, std::size_t> known;
    for (std::size_t i = 0; i < files.size(); ++i) {
        if (files[i].empty()) {
            continue;
        }
        const auto [entry, isNew] = known.try_emplace(fs::weakly_canonical(files[i]), subjects.size());
        Subject& subject = isNew ? subjects.emplace_back(Subject{files[i]}) : subjects[entry->second];
        const bool catless = !annotations[i].alone && !withCats.contains(annotations[i].source);
        if (subject.fromCatlessSet) {
            subject.annotations = {&annotations[i]};
            subject.fromCatlessSet = catless;
        } else if (!catless) {
            subject.annotations.push_back(&annotations[i]);
        }
    }
    return subjects;
}

struct Outcome {
    std::optional<std::vector<Label>> cats;
    /// Why it is left out, unless an error has said so.
    const char* reason = nullptr;
};

// One file's cats are not to be taken for background because another file, or --cat-free, has none there.
Outcome outcomeOf(const Subject& subject, bool allRead, const ImportOptions& options) {
    if (subject.fromCatlessSet && !allRead) {
        return {{}, "a file that could not be read may have its cats"};
    }
    std::optional<std::vector<Label>> agreed;
    for (const Annotation* annotation : subject.annotations) {
        const std::optional<std::vector<Label>> cats = importCats(*annotation, subject.file, options);
        if (!cats) {
            return {{}, "a cat in it has neither a head nor a box or an outline"};
        }
        if (agreed && agreed != cats) {
            throw Error(subject.file.string() + ": it is given twice, with different cats, by " +
                        subject.annotations[0]->source.string() + " and " + annotation->source.string() +
                        "; leave one out");
        }
        agreed = cats;
    }
    return {agreed};
}

std::vector<LabelledPicture> picturesOf(const ImportArguments& arguments, const ImportOptions& options,
                                        Attempts& attempts) {
    std::vector<fs::path> files;
    // With a name, the paths are not annotations.
    for (const fs::path& path : arguments.name.empty() ? arguments.paths : std::vector<fs::path>()) {
        std::ranges::move(annotationsAt(path, options), std::back_inserter(files));
    }
    std::vector<Annotation> annotations = joined(attempts.run(files, [](const fs::path& file) {
        std::vector<Annotation> read = readAnnotations(file);
        if (read.empty()) {
            printNote(file.string() + ": skipped, as it has no objects");
        }
        return read;
    }));
    const bool allRead = attempts.allDone;
    const std::set<fs::path> withCats = reportClasses(annotations, options.vocabulary);
    std::vector<fs::path> clips;
    for (const fs::path& path : arguments.catFree) {
        for (const fs::path& file : footageAt(path)) {
            const fs::path place = fs::absolute(file).lexically_normal();
            if (isVideo(file)) {
                clips.push_back(file);
            } else {
                annotations.push_back({.source = place, .picture = place, .alone = true});
            }
        }
    }
    const std::vector<Subject> subjects = subjectsOf(annotations, withCats, options, attempts);
    const std::vector<Outcome> outcomes =
        attempts.run(subjects, [&](const Subject& subject) { return outcomeOf(subject, allRead, options); });
    constexpr int kNamed = 10;
    int leftOut = 0;
    std::vector<LabelledPicture> pictures;
    for (std::size_t i = 0; i < subjects.size(); ++i) {
        if (const Outcome& outcome = outcomes[i]; outcome.cats) {
            pictures.push_back({subjects[i].file, *outcome.cats, arguments.sequence});
        } else if (outcome.reason != nullptr && ++leftOut <= kNamed) {
            printNote(subjects[i].file.string() + ": left out, as " + outcome.reason);
        }
    }
    if (leftOut > kNamed) {
        printNote(cv::format("and %d more", leftOut - kNamed));
    }
    if (!arguments.name.empty()) {
        std::ranges::move(namedCats(arguments, attempts), std::back_inserter(pictures));
    }
    std::ranges::move(catFreeFrames(clips, arguments, attempts), std::back_inserter(pictures));
    return pictures;
}

} // namespace

int importLabels(const ImportArguments& arguments) {
    if (arguments.paths.empty() && arguments.catFree.empty()) {
        throw Error("there is nothing to import; give annotations, or pictures or clips with --name or --cat-free");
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
    const std::vector<LabelledPicture> pictures =
        arenaOf(arguments.threads).execute([&] { return picturesOf(arguments, options, attempts); });
    if (pictures.empty()) {
        throw Error("no picture could be imported");
    }
    writeLabels(arguments.output, pictures);
    printNote(describe(pictures) + "wrote " + arguments.output.string());
    return attempts.allDone ? EXIT_SUCCESS : EXIT_FAILURE;
}

} // namespace fctf::cli
