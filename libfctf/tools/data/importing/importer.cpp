#include "importing/importer.h"

#include <opencv2/imgproc.hpp>

#include <fctf/opencv.h>

#include "geometry.h"
#include "labels/fit.h"

namespace fctf {
namespace {

namespace fs = std::filesystem;

// Beside the file, and where VOC, Oxford-IIIT Pet, COCO and CVAT keep their pictures.
std::vector<fs::path> foldersFor(const fs::path& source, const fs::path& given) {
    if (!given.empty()) {
        return {given};
    }
    const fs::path own = fs::absolute(source).parent_path();
    const std::string stem = source.stem().string();
    const std::string subset = stem.substr(stem.rfind('_') + 1);
    const fs::path above = own.parent_path();
    return {own,
            own / "images",
            above / "JPEGImages",
            above / "images",
            above / "images" / subset,
            above.parent_path() / "images",
            above / subset};
}

fs::path pictureOf(const Annotation& annotation, const fs::path& given) {
    std::string written = annotation.picture;
    std::ranges::replace(written, '\\', '/');
    std::vector<fs::path> folders = foldersFor(annotation.source, given);
    // fctf detect names pictures from where it ran.
    if (given.empty() && annotation.shapes.empty()) {
        folders.push_back(fs::current_path());
    }
    std::vector<fs::path> names{written};
    // Tools write folders that exist only where they ran. If that one is here, a namesake elsewhere is another picture.
    const auto hasIts = [&](const fs::path& folder) {
        std::error_code unreadable;
        return fs::is_directory(folder / names[0].parent_path(), unreadable);
    };
    if (std::ranges::none_of(folders, hasIts)) {
        names.push_back(names[0].filename());
    }
    // A picture and its own annotation file are often renamed together.
    if (annotation.alone) {
        names.push_back(annotation.source.stem() += names[0].extension());
    }
    for (const fs::path& name : names) {
        for (const fs::path& folder : folders) {
            if (std::error_code unreadable; fs::is_regular_file(folder / name, unreadable)) {
                return (folder / name).lexically_normal();
            }
        }
    }
    throw Error("its picture \"" + annotation.picture + "\" is not in " + folders.front().string() +
                "; give the pictures' folder with --images");
}

// 1 is the animal, 2 the background and 3 the band between them, half of which is animal.
std::optional<Point> centreOfTrimap(const fs::path& file, cv::Size size) {
    const cv::Mat trimap = readPicture(file, Colours::Grey);
    if (trimap.size() != size || cv::countNonZero((trimap == 0) | (trimap > 3)) > 0) {
        throw Error(file.string() + " is not a trimap of its picture, with the grey levels 1, 2 and 3");
    }
    const cv::Moments moments = cv::moments((trimap == 1) / 255 * 2 + (trimap == 3) / 255);
    return moments.m00 > 0 ? std::optional(Point{moments.m10 / moments.m00 + 0.5, moments.m01 / moments.m00 + 0.5})
                           : std::nullopt;
}

void checkSizes(const Annotation& annotation, const LabelledPicture& picture, cv::Size size) {
    if (!annotation.size.empty() && annotation.size != size) {
        throw Error(cv::format("it was drawn on a picture of %dx%d, but %s is displayed as %dx%d; it has been resized, "
                               "or the tool did not turn it as its EXIF says",
                               annotation.size.width, annotation.size.height, picture.file.c_str(), size.width,
                               size.height));
    }
    if (std::ranges::any_of(picture.cats, [](const Label& cat) { return cat.head.radius < 1; })) {
        throw Error("a head in " + picture.file.string() + " has no size; draw it as a circle or a box");
    }
    checkFit(picture, size);
}

Imported labelled(const Annotation& annotation, const ImportOptions& options) {
    LabelledPicture picture{pictureOf(annotation, options.pictures), annotation.cats};
    std::optional<std::vector<Cat>> alarms;
    const auto findHead = [&](const Box& body) -> std::optional<Label> {
        if (!alarms && options.headFinder) {
            Detector detector(*options.headFinder, {.threads = 1});
            alarms = detect(detector, readPicture(picture.file, Colours::Grey));
        }
        for (const Cat& cat : alarms.value_or(std::vector<Cat>())) {
            if (contains(body, cat.head.centre)) {
                return Label{.head = cat.head, .tilt = cat.tilt};
            }
        }
        return std::nullopt;
    };
    const std::optional<std::vector<Label>> cats = assemble(annotation.shapes, options.vocabulary, findHead);
    if (!cats) {
        return {picture, true};
    }
    picture.cats.insert(picture.cats.end(), cats->begin(), cats->end());
    if (picture.cats.empty()) {
        return {picture};
    }
    const cv::Size size = readPicture(picture.file, Colours::Grey).size();
    checkSizes(annotation, picture, size);
    const fs::path trimap =
        options.trimaps.empty() ? annotation.trimap : options.trimaps / picture.file.stem() += ".png";
    if (picture.cats.size() == 1 && !picture.cats[0].belly && fs::exists(trimap)) {
        picture.cats[0].belly = centreOfTrimap(trimap, size);
    }
    return {picture};
}

} // namespace

Imported importPicture(const Annotation& annotation, const ImportOptions& options) {
    try {
        return labelled(annotation, options);
    } catch (const std::runtime_error& error) {
        throw Error(annotation.source.string() + ": " + error.what());
    }
}

} // namespace fctf
