#include <fctf/error.h>

#include "batch.h"
#include "console.h"
#include "outputs.h"
#include "pictures/pictures.h"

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
    for (const fs::path& picture : picturesAt(path)) {
        if (!holdsDrawings || !isWithin(picture, drawFolder)) {
            jobs.push_back({picture, picture.lexically_relative(path)});
        }
    }
    if (jobs.empty()) {
        throw Error(path.string() + ": the folder holds no pictures");
    }
    return jobs;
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
        placeDrawings(jobs, arguments.drawFolder, arguments.search.model);
    }
    const bool allDone = searchPictures(jobs, arguments.search,
                                        [](std::size_t, const PictureReport& report) { printLine(toJson(report)); });
    return allListed && allDone ? EXIT_SUCCESS : EXIT_FAILURE;
}

} // namespace fctf::cli
