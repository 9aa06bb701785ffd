#include <future>

#include "console.h"
#include "files.h"
#include "frames.h"
#include "list_files.h"
#include "pictures/pictures.h"
#include "reel.h"
#include "scanner.h"
#include "video_commands.h"

namespace fctf::cli {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using namespace video;

// The clips of an earlier run are not recordings to search.
std::vector<fs::path> videosAt(const fs::path& path, const Say& failed) {
    if (path.string().find("://") != std::string::npos && !fs::exists(path)) {
        throw Error("fctf scan takes files and folders; for a URI, use fctf watch");
    }
    if (!fs::is_directory(path)) {
        if (hasPictureExtension(path)) {
            throw Error(path.string() + ": this is a picture; use fctf detect");
        }
        return {path};
    }
    std::vector<fs::path> files = filesIn(
        path, isVideo, [&](const fs::path& folder) { failed(folder.string() + ": the folder cannot be read"); });
    std::map<fs::path, std::set<fs::path>> made;
    std::erase_if(files, [&](const fs::path& file) {
        const fs::path results = file.parent_path().parent_path();
        if (!made.contains(results)) {
            made[results] = Folder::filesMadeIn(results);
        }
        return made[results].contains(file);
    });
    if (files.empty()) {
        throw Error(path.string() + ": the folder holds no videos");
    }
    return files;
}

std::vector<Recording> recordingsAt(const std::vector<fs::path>& paths, const Say& failed) {
    std::vector<Recording> recordings;
    std::set<std::string> keys;
    const auto attempt = [&](const auto& work) {
        try {
            work();
        } catch (const std::runtime_error& error) {
            failed(error.what());
        }
    };
    for (const fs::path& path : paths) {
        std::vector<fs::path> files;
        attempt([&] { files = videosAt(path, failed); });
        for (const fs::path& file : files) {
            attempt([&] {
                if (Recording recording = recordingIn(file); keys.insert(recording.key).second) {
                    recordings.push_back(std::move(recording));
                }
            });
        }
    }
    return recordings;
}

std::string settingsOf(const ScanArguments& arguments, const RecorderOptions& options) {
    const Options& search = options.stream.search;
    std::string text = cv::format("%g %g %g %g %g %d ", search.threshold, search.minRadius, search.maxRadius,
                                  options.stream.leaveAfter, options.rate, static_cast<int>(arguments.annotate));
    for (const std::string& zone : arguments.visits.zones) {
        text += zone + ';';
    }
    for (const fs::path& file : {arguments.visits.search.model, arguments.visits.mask}) {
        text += fs::is_regular_file(file) ? readFile(file, SIZE_MAX) : "";
    }
    return digestOf(text);
}

/// Takes out those that an earlier run has finished, and tells the others where it stopped.
void resume(std::vector<Recording>& recordings, Scan& scan) {
    std::vector<Recording> left;
    for (Recording& recording : recordings) {
        std::optional<Progress> progress = scan.folder.progressOf(recording.key);
        progress = progress ? progress : scan.folder.progressOf(recording.contentKey);
        if (progress && progress->settings != scan.settings) {
            throw Error(recording.file.string() + ": it has been scanned into " + scan.folder.path().string() +
                        " with other settings; choose another --out");
        }
        recording.position = progress && progress->size <= recording.size ? progress->position : 0;
        if (!progress || !progress->done || progress->size != recording.size) {
            left.push_back(std::move(recording));
        }
    }
    if (left.size() < recordings.size()) {
        printNote(
            cv::format("%zu of %zu videos were scanned before", recordings.size() - left.size(), recordings.size()));
    }
    recordings = std::move(left);
}

/// Calls `job(i)` for each i under `count`, and `tell` every few seconds meanwhile. The jobs mostly wait for their
/// decoders, so they have plain threads. The first to throw stops the rest.
void runJobs(std::size_t count, int threads, const std::function<void(std::size_t)>& job,
             const std::function<void()>& tell) {
    std::atomic<bool>& stopping = stopOnSignals();
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        try {
            for (std::size_t i = next++; i < count && !stopping; i = next++) {
                job(i);
            }
        } catch (...) {
            stopping = true;
            throw;
        }
    };
    std::vector<std::future<void>> workers(std::min<std::size_t>(count, threads));
    std::ranges::generate(workers, [&] { return std::async(std::launch::async, work); });
    for (std::future<void>& worker : workers) {
        while (worker.wait_for(5s) == std::future_status::timeout) {
            tell();
        }
        worker.get();
    }
}

void scanAll(std::vector<Recording> recordings, int threads, Scan& scan) {
    ProgressLog progress;
    std::atomic<std::size_t> opened = 0;
    const auto open = [&](std::size_t i) {
        try {
            probe(recordings[i]);
        } catch (const Error& error) {
            scan.failed(error.what());
            recordings[i].file.clear();
        }
        ++opened;
    };
    runJobs(recordings.size(), threads, open,
            [&] { progress.print(cv::format("opened %zu of %zu videos", opened.load(), recordings.size())); });
    std::erase_if(recordings, [](const Recording& recording) { return recording.file.empty(); });
    double total = 0;
    for (const Recording& recording : recordings) {
        total += recording.duration.value_or(0);
    }
    const std::vector<std::vector<Recording>> chains = chainsOf(std::move(recordings));
    // One recorder's night is a single chain, and its decoder must fill the cores. The last of several may be alone
    // too.
    constexpr int kMostDecoderThreads = 16;
    scan.decoderThreads = std::clamp(2 * threads / std::max(static_cast<int>(chains.size()), 1), std::min(threads, 2),
                                     std::min(threads, kMostDecoderThreads));
    runJobs(
        chains.size(), threads, [&](std::size_t i) { scanChain(chains[i], scan); },
        [&] {
            progress.print(cv::format("%.1f of %.1f minutes of video", scan.seconds / 60, total / 60),
                           std::min(scan.seconds / std::max(total, 1.0), 1.0));
            scan.folder.writePage();
        });
}

void tellOfPage(Folder& folder, std::size_t count) {
    folder.writePage();
    printNote(cv::format("%zu new visit%s; open ", count, count == 1 ? "" : "s") +
              (folder.path() / "index.html").string());
}

} // namespace

int scan(const ScanArguments& arguments) {
    RecorderOptions options = arguments.visits.load();
    // Poses that are drawn must keep up with the picture.
    options.rate = arguments.annotate ? 0 : options.rate;
    std::atomic<bool> allDone = true;
    const Say failed = [&](const std::string& message) {
        printError(message);
        allDone = false;
    };
    std::vector<Recording> recordings = recordingsAt(arguments.paths, failed);
    if (recordings.empty()) {
        return EXIT_FAILURE;
    }
    Folder folder(arguments.out);
    std::mutex printing;
    std::size_t count = 0;
    const Say found = [&](const std::string& line) {
        const std::scoped_lock lock(printing);
        ++count;
        printLine(line);
    };
    Scan scan{folder, options, settingsOf(arguments, options), arguments.annotate, 0, found, failed, stopOnSignals()};
    resume(recordings, scan);
    scanAll(std::move(recordings), arenaOf(arguments.visits.search.options.threads).max_concurrency(), scan);
    if (const auto reel = arguments.reel && !scan.stop ? writeReel(folder, scan.stop) : std::nullopt) {
        printNote("The reel is " + (folder.path() / *reel).string());
    }
    if (arguments.annotate) {
        printNote("The annotated videos are in " + (folder.path() / "annotated").string());
    }
    folder.removeDrafts();
    tellOfPage(folder, count);
    if (scan.stop) {
        throw Error("stopped; the same command goes on from here");
    }
    return allDone ? EXIT_SUCCESS : EXIT_FAILURE;
}

int merge(const MergeArguments& arguments) {
    Folder folder(arguments.out);
    std::size_t count = 0;
    bool allDone = true;
    for (const fs::path& other : arguments.folders) {
        try {
            count += folder.merge(other);
        } catch (const Error& error) {
            printError(error.what());
            allDone = false;
        }
    }
    tellOfPage(folder, count);
    return allDone ? EXIT_SUCCESS : EXIT_FAILURE;
}

} // namespace fctf::cli
