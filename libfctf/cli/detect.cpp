#include <set>

#include <opencv2/imgcodecs.hpp>

#include <fctf/error.h>

#include "batch.h"
#include "console.h"
#include "dataset/pictures.h"

namespace fctf::cli {
namespace {

namespace fs = std::filesystem;

bool isWithin(const fs::path& file, const fs::path& folder) {
    const fs::path relative = fs::relative(file, folder);
    return !relative.empty() && *relative.begin() != "..";
}

// A folder's pictures keep their places under it; the drawings of an earlier run are not pictures to search.
std::vector<Job> jobsFor(const fs::path& path, const fs::path& drawFolder) {
    if (!fs::is_directory(path)) {
        return {{path, path.filename()}};
    }
    const bool holdsDrawings = !drawFolder.empty() && isWithin(drawFolder, path) && !isWithin(path, drawFolder);
    std::vector<Job> jobs;
    for (const fs::path& picture : picturesIn(path)) {
        if (!holdsDrawings || !isWithin(picture, drawFolder)) {
            jobs.push_back({picture, picture.lexically_relative(path)});
        }
    }
    if (jobs.empty()) {
        throw Error(path.string() + ": the folder holds no pictures");
    }
    return jobs;
}

// No drawing replaces a picture or another drawing: the second cat.jpg becomes cat-2.jpg.
void placeDrawings(std::vector<Job>& jobs, const fs::path& folder) {
    std::set<fs::path> pictures;
    for (const Job& job : jobs) {
        pictures.insert(fs::weakly_canonical(job.picture));
    }
    std::set<fs::path> taken;
    for (Job& job : jobs) {
        fs::path wanted = folder / job.drawing;
        if (!cv::haveImageWriter(wanted.string()) || wanted.extension() == ".pgm") {
            wanted += ".png";
        }
        job.drawing = wanted;
        for (int copy = 2; !taken.insert(job.drawing).second; ++copy) {
            job.drawing.replace_filename(wanted.stem().string() + "-" + std::to_string(copy) +
                                         wanted.extension().string());
        }
        if (pictures.contains(fs::weakly_canonical(job.drawing))) {
            throw Error(job.drawing.string() + ": --draw would overwrite this picture; choose another folder");
        }
    }
}

} // namespace

int detect(const DetectArguments& arguments) {
    bool allListed = true;
    std::vector<Job> jobs;
    for (const fs::path& path : arguments.paths) {
        try {
            std::ranges::move(jobsFor(path, arguments.drawFolder), std::back_inserter(jobs));
        } catch (const std::runtime_error& error) {
            printError(error.what());
            allListed = false;
        }
    }
    if (arguments.drawFolder.empty()) {
        std::ranges::for_each(jobs, [](Job& job) { job.drawing.clear(); });
    } else {
        placeDrawings(jobs, arguments.drawFolder);
    }
    const bool allDone = searchPictures(jobs, arguments.search,
                                        [](std::size_t, const PictureReport& report) { printLine(toJson(report)); });
    return allListed && allDone ? EXIT_SUCCESS : EXIT_FAILURE;
}

} // namespace fctf::cli
