#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_pipeline.h>

#include <fctf/draw.h>
#include <fctf/opencv.h>

#include "commands.h"
#include "console.h"
#include "frames.h"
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
        if (isVideo(path)) {
            throw Error(path.string() + ": this is a video; use fctf scan, with --out DIR");
        }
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

struct Outcome {
    std::size_t job = 0;
    std::optional<PictureReport> report{};
    std::string error{};
};

void drawTo(const Job& job, const std::vector<Cat>& cats) {
    cv::Mat picture = readPicture(job.picture, Colours::Bgr);
    draw(cats, canvasOf(picture));
    std::filesystem::create_directories(job.drawing.parent_path());
    writePicture(job.drawing, picture);
}

Outcome run(std::size_t index, const Job& job, Detector& detector) {
    Outcome outcome{index};
    try {
        const cv::Mat grey = readPicture(job.picture, Colours::Grey);
        outcome.report = {job.picture.string(), grey.cols, grey.rows, fctf::detect(detector, grey)};
        if (!job.drawing.empty()) {
            drawTo(job, outcome.report->cats);
        }
    } catch (const std::runtime_error& error) {
        outcome.error = error.what();
    }
    return outcome;
}

} // namespace

bool searchPictures(std::span<const Job> jobs, const SearchArguments& search,
                    const std::function<void(std::size_t, const PictureReport&)>& use) {
    const Model model = search.loadModel();
    // One picture is decoded by one thread, so threads are best spent on whole pictures.
    Options options = search.options;
    options.threads = jobs.size() > 1 ? 1 : options.threads;
    tbb::enumerable_thread_specific<Detector> detectors([&] { return Detector(model, options); });

    std::size_t next = 0;
    const auto hand = [&](tbb::flow_control& flow) {
        if (next >= jobs.size()) {
            flow.stop();
        }
        return next++;
    };
    const auto work = [&](std::size_t index) { return run(index, jobs[index], detectors.local()); };
    bool allDone = true;
    ProgressLog progress;
    const auto finish = [&](const Outcome& outcome) {
        if (outcome.report) {
            use(outcome.job, *outcome.report);
        }
        if (!outcome.error.empty()) {
            printError(outcome.error);
            allDone = false;
        }
        progress.countPictures(outcome.job + 1, jobs.size());
    };
    tbb::task_arena arena = arenaOf(search.options.threads);
    arena.execute([&] {
        using tbb::filter_mode;
        tbb::parallel_pipeline(std::size_t{8} * arena.max_concurrency(),
                               tbb::make_filter<void, std::size_t>(filter_mode::serial_in_order, hand) &
                                   tbb::make_filter<std::size_t, Outcome>(filter_mode::parallel, work) &
                                   tbb::make_filter<Outcome, void>(filter_mode::serial_in_order, finish));
    });
    return allDone;
}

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
