#include "importing/importer.h"

#include <fstream>
#include <map>
#include <set>

#include <opencv2/imgproc.hpp>

#include <fctf/opencv.h>

#include "files.h"
#include "geometry.h"
#include "labels/fit.h"
#include "list_files.h"

namespace fctf {
namespace {

namespace fs = std::filesystem;

// Parts are matched with cats pair by pair.
constexpr std::size_t kMaxCats = 1000;

bool hasAnnotationExtension(const fs::path& file) {
    return std::ranges::count(std::array{".xml", ".cat", ".json", ".jsonl", ".txt"}, extensionOf(file)) > 0;
}

// Beside the file, and where YOLO, VOC, Oxford-IIIT Pet, COCO and CVAT keep their pictures.
std::vector<fs::path> foldersFor(const Annotation& annotation, const fs::path& given) {
    if (!given.empty()) {
        return {given};
    }
    const fs::path own = fs::absolute(annotation.source).parent_path();
    const fs::path above = own.parent_path();
    if (std::string twin = own.string() + '/'; annotation.inFractions) {
        const std::size_t labels = twin.rfind("/labels/");
        return {own, labels == std::string::npos ? above / "images" : fs::path(twin.replace(labels + 1, 6, "images")),
                above / "JPEGImages"};
    }
    const std::string stem = annotation.source.stem().string();
    const std::string subset = stem.substr(stem.rfind('_') + 1);
    std::vector<fs::path> folders{own,
                                  own / "images",
                                  above / "JPEGImages",
                                  above / "images",
                                  above / "images" / subset,
                                  above.parent_path() / "images",
                                  above / subset};
    // fctf detect names pictures from where it ran.
    if (annotation.shapes.empty()) {
        folders.push_back(fs::current_path());
    }
    return folders;
}

// The file of that name, or the pictures that have it before their extension.
std::vector<fs::path> picturesNamed(const fs::path& name) {
    std::error_code unreadable;
    if (fs::is_regular_file(name, unreadable) && !hasAnnotationExtension(name)) {
        return {name};
    }
    std::vector<fs::path> found;
    for (std::string extension : kPictureExtensions) {
        fs::path file = name.string() + extension;
        if (!fs::is_regular_file(file, unreadable)) {
            std::ranges::transform(extension, extension.begin(), toupper);
            file = name.string() + extension;
        }
        if (fs::is_regular_file(file, unreadable)) {
            found.push_back(file);
        }
    }
    return found;
}

std::vector<fs::path> candidatesFor(const Annotation& annotation, const fs::path& given) {
    const std::vector<fs::path> folders = foldersFor(annotation, given);
    std::string slashed = annotation.picture;
    std::ranges::replace(slashed, '\\', '/');
    const fs::path written = slashed;
    std::vector<fs::path> names{annotation.picture, written};
    // Tools write folders that exist only where they ran. If that one is here, a namesake elsewhere is another picture.
    const auto hasIts = [&](const fs::path& folder) {
        std::error_code unreadable;
        return fs::is_directory(folder / written.parent_path(), unreadable);
    };
    if (std::ranges::none_of(folders, hasIts)) {
        names.push_back(written.filename());
    }
    // A picture and its own annotation file are often renamed together.
    if (annotation.alone) {
        names.push_back(annotation.source.stem() += hasPictureExtension(written) ? written.extension() : "");
    }
    for (const fs::path& name : names) {
        for (const fs::path& folder : folders) {
            if (std::vector<fs::path> found = picturesNamed(folder / name); !found.empty()) {
                return found;
            }
        }
    }
    return {};
}

std::string openingOf(const fs::path& file) {
    std::string text(1 << 16, '\0');
    text.resize(std::ifstream(file, std::ios::binary).read(text.data(), std::ssize(text)).gcount());
    // A long polygon may be cut within a number.
    return text.size() < 1 << 16 ? text : text.substr(0, text.rfind(' '));
}

/// A cat that is being put together.
struct Draft {
    Label label;
    std::optional<std::int64_t> group;
};

using Shapes = std::vector<const Shape*>;

// For each part, the cat that it belongs to. Groups decide first, and then the nearest pairs. `gap` gives none for a
// part that cannot be that cat's.
template <typename Gap>
std::vector<std::optional<std::size_t>> ownersOf(const Shapes& parts, const std::vector<Draft>& cats, const Gap& gap) {
    std::vector<std::tuple<bool, double, std::size_t, std::size_t>> pairs;
    for (std::size_t part = 0; part < parts.size(); ++part) {
        for (std::size_t cat = 0; cat < cats.size(); ++cat) {
            const bool grouped = parts[part]->group && cats[cat].group;
            const std::optional<double> apart = gap(*parts[part], cats[cat].label);
            if (grouped ? parts[part]->group == cats[cat].group : apart.has_value()) {
                pairs.emplace_back(!grouped, apart.value_or(INFINITY), part, cat);
            }
        }
    }
    std::ranges::sort(pairs);
    std::vector<std::optional<std::size_t>> owners(parts.size());
    std::vector<bool> taken(cats.size());
    for (const auto& [loose, apart, part, cat] : pairs) {
        if (!owners[part] && !taken[cat]) {
            owners[part] = cat;
            taken[cat] = true;
        }
    }
    return owners;
}

std::optional<double> gapIf(bool fits, const Shape& part, const Point& place) {
    return fits ? std::optional(distance(centreOf(part.box), place)) : std::nullopt;
}

void addBodies(const Shapes& bodies, std::span<const Cat> alarms, std::vector<Draft>& cats) {
    // A head within a crowd's box is not the crowd's.
    const auto owners = ownersOf(bodies, cats, [](const Shape& body, const Label& cat) {
        return gapIf((cat.ignore || !body.doubtful) && contains(body.box, cat.head.centre), body, cat.head.centre);
    });
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        const Shape& body = *bodies[i];
        const auto alarm = std::ranges::find_if(alarms, [&](const Cat& found) {
            return found.headSeen && !body.doubtful && contains(body.box, found.head.centre) &&
                   std::ranges::none_of(cats, [&](const Draft& cat) {
                       return cat.label.hasHead() && nested(cat.label.head, found.head);
                   });
        });
        if (!owners[i]) {
            cats.push_back(
                {alarm == alarms.end() ? Label() : Label{.head = alarm->head, .tilt = alarm->tilt}, body.group});
        }
        Label& cat = cats[owners[i].value_or(cats.size() - 1)].label;
        cat.body = body.box;
        cat.belly = body.centre;
        cat.ignore = cat.ignore || body.doubtful;
        cat.tilt = body.tilt && cat.hasHead() ? body.tilt : cat.tilt;
    }
}

void addBelliesAndEyes(const Shapes& bellies, const Shapes& eyes, std::vector<Draft>& cats) {
    const auto eyeOwners = ownersOf(eyes, cats, [](const Shape& pair, const Label& cat) {
        return gapIf(distance(centreOf(pair.box), cat.head.centre) < cat.head.radius, pair, cat.head.centre);
    });
    for (std::size_t i = 0; i < eyes.size(); ++i) {
        if (const std::optional<std::size_t> owner = eyeOwners[i]; owner && cats[*owner].label.hasHead()) {
            cats[*owner].label.tilt = eyes[i]->tilt;
        }
    }
    const auto owners = ownersOf(bellies, cats, [](const Shape& belly, const Label& cat) {
        return cat.body ? gapIf(contains(*cat.body, centreOf(belly.box)), belly, centreOf(*cat.body))
                        : gapIf(true, belly, cat.head.centre);
    });
    for (std::size_t i = 0; i < bellies.size(); ++i) {
        const std::optional<std::size_t> owner = owners[i];
        (owner ? cats[*owner] : cats.emplace_back()).label.belly = centreOf(bellies[i]->box);
    }
}

// 1 is the animal, 2 the background and 3 the band between them, half of which is animal.
void completeByTrimap(const fs::path& file, cv::Size size, Label& cat) {
    const cv::Mat trimap = readPicture(file, Colours::Grey);
    if (trimap.size() != size || cv::countNonZero((trimap == 0) | (trimap > 3)) > 0) {
        throw Error(file.string() + " is not a trimap of its picture, with the grey levels 1, 2 and 3");
    }
    cat.belly = centreOf(cv::Mat((trimap == 1) / 255 * 2 + (trimap == 3) / 255));
    const cv::Rect inner = cv::boundingRect(trimap == 1);
    const cv::Rect outer = cv::boundingRect(trimap != 2);
    if (!cat.body && !inner.empty()) {
        cat.body = Box{(inner.x + outer.x) / 2.0, (inner.y + outer.y) / 2.0, (inner.br().x + outer.br().x) / 2.0,
                       (inner.br().y + outer.br().y) / 2.0};
    }
}

std::vector<Shape> shapesInPixels(const Annotation& annotation, cv::Size size) {
    const auto scaled = [&](const Point& point) {
        return annotation.inFractions ? Point{point.x * size.width, point.y * size.height} : point;
    };
    std::vector<Shape> shapes = annotation.shapes;
    for (Shape& shape : shapes) {
        shape.box = boxOf(scaled({shape.box.left, shape.box.top}), scaled({shape.box.right, shape.box.bottom}));
        shape.centre = shape.centre ? std::optional(scaled(*shape.centre)) : std::nullopt;
    }
    return shapes;
}

// A point or a line is no body. The margin survives the rounding in labels.csv.
void keepIfItHasSize(std::optional<Box>& body) {
    if (body && std::min(body->right - body->left, body->bottom - body->top) < 1.02) {
        body.reset();
    }
}

std::optional<std::vector<Label>> catsOf(const Annotation& annotation, const fs::path& file,
                                         const ImportOptions& options) {
    // A cat-free picture too, since one that cannot be read would stop a training.
    const cv::Mat grey = readPicture(file, Colours::Grey);
    const auto is = [&](Part part) {
        return [&, part](const Shape& shape) { return options.vocabulary.partOf(shape) == part; };
    };
    std::vector<Cat> alarms;
    if (options.headFinder && std::ranges::any_of(annotation.shapes, is(Part::Body))) {
        Detector detector(*options.headFinder, {.threads = 1});
        alarms = detect(detector, grey);
    }
    LabelledPicture picture{file, assemble(shapesInPixels(annotation, grey.size()), options.vocabulary, alarms)};
    std::vector<Label>& cats = picture.cats;
    cats.insert(cats.end(), annotation.cats.begin(), annotation.cats.end());
    if (cats.empty()) {
        const auto isOther = [&](const std::string& flag) { return is(Part::Other)({flag, {}}); };
        return std::ranges::all_of(annotation.flags, isOther) ? std::optional(cats) : std::nullopt;
    }
    if (!annotation.size.empty() && annotation.size != grey.size()) {
        throw Error(cv::format("it was drawn on a picture of %dx%d, but %s is displayed as %dx%d; it has been resized, "
                               "or the tool did not turn it as its EXIF says",
                               annotation.size.width, annotation.size.height, file.c_str(), grey.cols, grey.rows));
    }
    const fs::path trimap = options.trimaps.empty() ? annotation.trimap : options.trimaps / file.stem() += ".png";
    if (cats.size() == 1 && !cats[0].belly && fs::exists(trimap)) {
        completeByTrimap(trimap, grey.size(), cats[0]);
    }
    for (Label& cat : cats) {
        if (cat.head != Circle() && cat.head.radius < 1) {
            throw Error("a head in " + file.string() + " has no size; draw it as a circle or a box");
        }
        keepIfItHasSize(cat.body);
    }
    checkFit(picture, grey.size());
    for (Label& cat : cats) {
        cat.body = intersectionOf(cat.body.value_or(Box()), boxOfSize(grey.cols, grey.rows));
        keepIfItHasSize(cat.body);
        if (!cat.body && !cat.hasHead()) {
            return std::nullopt;
        }
    }
    return cats;
}

} // namespace

Part Vocabulary::partOf(const Shape& shape) const {
    static const std::map<std::string, Part> kUsual{
        {"head", Part::Head},       {"cat_head", Part::Head}, {"cat_face", Part::Head}, {"cat", Part::Body},
        {"cats", Part::Body},       {"kitten", Part::Body},   {"cat_body", Part::Body}, {"belly", Part::Belly},
        {"cat_belly", Part::Belly}, {"eyes", Part::Eyes},     {"ignore", Part::Ignore}};
    const std::string name = asWord(shape.name);
    const auto among = [&](const std::vector<std::string>& names) {
        return std::ranges::count(names, name, asWord) > 0;
    };
    const auto usual = kUsual.find(name);
    const Part part = among(heads)            ? Part::Head
                      : among(bodies)         ? Part::Body
                      : usual != kUsual.end() ? usual->second
                                              : Part::Other;
    return part == Part::Body && shape.round ? Part::Head : part;
}

std::vector<fs::path> annotationsAt(const fs::path& path, const ImportOptions& options) {
    if (!fs::is_directory(path)) {
        return {path};
    }
    std::vector<fs::path> files = filesIn(path, hasAnnotationExtension);
    std::set<fs::path> yoloFolders;
    std::map<fs::path, bool> blankOrNotes;
    for (const fs::path& file : files) {
        if (extensionOf(file) != ".txt") {
            continue;
        }
        if (const std::string opening = openingOf(file); looksLikeYolo(opening)) {
            yoloFolders.insert(file.parent_path());
        } else {
            blankOrNotes[file] = trimmed(withoutByteOrderMark(opening)).empty();
        }
    }
    // Text without objects needs a picture. It then says that this is cat-free or, among YOLO's files, is a faulty one.
    std::erase_if(files, [&](const fs::path& file) {
        const auto found = blankOrNotes.find(file);
        return found != blankOrNotes.end() &&
               (!(found->second || yoloFolders.contains(file.parent_path())) ||
                candidatesFor({.source = file, .picture = file.stem(), .inFractions = true}, options.pictures).empty());
    });
    if (files.empty()) {
        throw Error(path.string() +
                    ": the folder holds no annotations; if its pictures show no cat, give it with --cat-free");
    }
    return files;
}

fs::path pictureOf(const Annotation& annotation, const ImportOptions& options) {
    const std::vector<fs::path> found = candidatesFor(annotation, options.pictures);
    if (found.empty()) {
        throw Error(annotation.source.string() + ": its picture \"" + annotation.picture + "\" is not a file in " +
                    foldersFor(annotation, options.pictures).front().string() +
                    "; give the pictures' folder with --images");
    }
    if (found.size() > 1) {
        throw Error(annotation.source.string() + ": its picture may be " + found[0].string() + " or " +
                    found[1].string() + "; move one away");
    }
    return found[0].lexically_normal();
}

std::vector<Label> assemble(std::span<const Shape> shapes, const Vocabulary& vocabulary, std::span<const Cat> alarms) {
    std::map<Part, Shapes> parts;
    for (const Shape& shape : shapes) {
        if (const Part part = vocabulary.partOf(shape); part != Part::Other) {
            if (!shape.fault.empty()) {
                throw Error(shape.fault);
            }
            Shapes& alike = parts[part == Part::Ignore ? Part::Head : part];
            alike.push_back(&shape);
            if (alike.size() > kMaxCats) {
                throw Error("a picture has over the limit of " + std::to_string(kMaxCats) + " cats");
            }
        }
    }
    std::vector<Draft> cats;
    for (const Shape* head : parts[Part::Head]) {
        const Box& box = head->box;
        const bool ignored = vocabulary.partOf(*head) == Part::Ignore;
        // A box named "ignore" may as well be around a whole cat.
        cats.push_back({{.head = {centreOf(box), (box.right - box.left + box.bottom - box.top) / 4},
                         .ignore = ignored || head->doubtful,
                         .tilt = head->tilt,
                         .body = ignored && !head->round ? std::optional(box) : std::nullopt},
                        head->group});
    }
    addBodies(parts[Part::Body], alarms, cats);
    addBelliesAndEyes(parts[Part::Belly], parts[Part::Eyes], cats);
    std::vector<Label> labels(cats.size());
    std::ranges::transform(cats, labels.begin(), &Draft::label);
    return labels;
}

std::optional<std::vector<Label>> importCats(const Annotation& annotation, const fs::path& picture,
                                             const ImportOptions& options) {
    const auto work = [&] { return catsOf(annotation, picture, options); };
    return annotation.source == picture ? work() : withErrorPrefix(annotation.source.string(), work);
}

} // namespace fctf
