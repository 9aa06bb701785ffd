#include "batch.h"

#include <optional>

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_pipeline.h>

#include <fctf/draw.h>
#include <fctf/opencv.h>

#include "console.h"
#include "parallel.h"
#include "pictures/pictures.h"

namespace fctf::cli {
namespace {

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

} // namespace fctf::cli
