#include "footage.h"

#include <map>

#include <fctf/opencv.h>
#include <fctf/stream.h>

#include "frames.h"
#include "list_files.h"
#include "pictures/pictures.h"
#include "words.h"

namespace fctf::cli {
namespace {

namespace fs = std::filesystem;

// The user says that there is a cat, so the likeliest one needs only this score. A second needs the usual threshold.
constexpr double kLeastInPicture = 0.08;
constexpr double kLeastInClip = 0.2;
// A visit that is not the clip's longest may be of the furniture, unless it scores this much.
constexpr double kSureVisit = 0.9;
// In seconds.
constexpr double kFrameStep = 0.06;
constexpr std::size_t kMostFramesOfACat = 40;
constexpr std::size_t kMostCatFreeFrames = 160;

struct Labelled {
    std::vector<LabelledPicture> pictures{};
    /// Why there are none, unless an error has said so.
    const char* reason = nullptr;
};

/// Writes frames that are evenly spread over a clip whose length is not known. Those that are not taken are removed.
class FrameFolder {
public:
    struct Frame {
        fs::path file;
        std::optional<Cat> cat;
    };

    FrameFolder(const fs::path& clip, const fs::path& labels, std::size_t most) : most_(most) {
        const fs::path parent = labels.parent_path() / (labels.stem().string() + "-frames");
        fs::create_directories(parent);
        // Other labels may use the frames that are there.
        folder_ = parent / clip.stem();
        for (int copy = 2; !fs::create_directory(folder_); ++copy) {
            folder_ = parent / (clip.stem().string() + '-' + std::to_string(copy));
        }
    }
    FrameFolder(const FrameFolder&) = delete;
    FrameFolder& operator=(const FrameFolder&) = delete;
    ~FrameFolder() {
        std::error_code stillInUse;
        for (const Frame& frame : frames_) {
            fs::remove(frame.file, stillInUse);
        }
        fs::remove(folder_, stillInUse);
        fs::remove(folder_.parent_path(), stillInUse);
    }

    void offer(const GreyView& frame, double seconds, const std::optional<Cat>& cat) {
        if (offered_++ % step_ != 0) {
            return;
        }
        frames_.push_back({folder_ / cv::format("%09.2f.jpg", seconds), cat});
        writePicture(frames_.back().file,
                     cv::Mat(frame.height, frame.width, CV_8U, const_cast<std::uint8_t*>(frame.data), frame.stride));
        if (frames_.size() > most_) {
            step_ *= 2;
            std::erase_if(frames_,
                          [place = 0](const Frame& one) mutable { return place++ % 2 == 1 && fs::remove(one.file); });
        }
    }

    std::vector<LabelledPicture> take(const std::string& name, const std::function<bool(const Cat&)>& wanted) {
        std::vector<LabelledPicture> pictures;
        std::erase_if(frames_, [&](const Frame& frame) {
            if (frame.cat && !wanted(*frame.cat)) {
                return false;
            }
            pictures.push_back({frame.file, {}, folder_.filename().string()});
            if (frame.cat) {
                pictures.back().cats.push_back({.head = {}, .body = frame.cat->body, .name = name});
            }
            return true;
        });
        return pictures;
    }

private:
    fs::path folder_;
    std::size_t most_;
    std::vector<Frame> frames_;
    std::size_t offered_ = 0;
    std::size_t step_ = 1;
};

constexpr const char* kNoCat = "no cat was found in it";
constexpr const char* kSeveral = "it shows more than one cat";

Labelled catInPicture(const fs::path& file, const std::string& name, const std::string& sequence) {
    Detector detector(Model::builtIn(), {.threshold = kLeastInPicture, .threads = 1});
    const std::vector<Cat> cats = fctf::detect(detector, readPicture(file, Colours::Grey));
    if (cats.empty() || (cats.size() > 1 && cats[1].score >= Options().threshold)) {
        return {.reason = cats.empty() ? kNoCat : kSeveral};
    }
    return {{{file, {{.head = {}, .body = cats[0].body, .name = name}}, sequence}}};
}

Labelled catInClip(const fs::path& file, const std::string& name, const fs::path& labels) {
    struct Visit {
        int frames = 0;
        double best = 0;
    };
    std::map<int, Visit> visits;
    bool several = false;
    FrameFolder folder(file, labels, kMostFramesOfACat);
    Stream stream(Model::builtIn(), {.search = {.threshold = kLeastInClip, .threads = 1}});
    forEachFrame(file, kFrameStep, [&](const GreyView& frame, double seconds) {
        std::vector<Cat> cats = stream.process({imageOf(frame), seconds}).cats;
        std::ranges::sort(cats, std::greater(), &Cat::score);
        if (cats.size() > 1 && cats[1].score >= Options().threshold) {
            several = true;
        } else if (!cats.empty() && cats[0].entered) {
            Visit& visit = visits[cats[0].id];
            visit = {visit.frames + 1, std::max(visit.best, cats[0].score)};
            folder.offer(frame, seconds, cats[0]);
        }
    });
    const auto longest = std::ranges::max_element(visits, {}, [](const auto& entry) { return entry.second.frames; });
    return {folder.take(name,
                        [&](const Cat& cat) { return cat.id == longest->first || visits[cat.id].best >= kSureVisit; }),
            several ? kSeveral : kNoCat};
}

} // namespace

std::vector<fs::path> footageAt(const fs::path& path) {
    if (!fs::is_directory(path)) {
        return {path};
    }
    std::vector<fs::path> files =
        filesIn(path, [](const fs::path& file) { return hasPictureExtension(file) || isVideo(file); });
    if (files.empty()) {
        throw Error(path.string() + ": the folder has no pictures and no videos");
    }
    return files;
}

std::vector<LabelledPicture> catFreeFrames(const std::vector<fs::path>& clips, const ImportArguments& arguments,
                                           Attempts& attempts) {
    return joined(attempts.run(clips, [&](const fs::path& clip) {
        FrameFolder folder(clip, arguments.output, kMostCatFreeFrames);
        forEachFrame(clip, kFrameStep,
                     [&](const GreyView& frame, double seconds) { folder.offer(frame, seconds, {}); });
        return folder.take("", {});
    }));
}

std::vector<LabelledPicture> namedCats(const ImportArguments& arguments, Attempts& attempts) {
    const std::string name = trimmed(arguments.name);
    if (name.empty() || arguments.paths.empty()) {
        throw Error("--name takes a name, and then the pictures or clips of that cat");
    }
    std::vector<fs::path> files;
    for (const fs::path& path : arguments.paths) {
        std::ranges::move(footageAt(path), std::back_inserter(files));
    }
    const std::vector<Labelled> results = attempts.run(files, [&](const fs::path& file) {
        return isVideo(file) ? catInClip(file, name, arguments.output) : catInPicture(file, name, arguments.sequence);
    });
    std::vector<LabelledPicture> pictures;
    for (std::size_t i = 0; i < files.size(); ++i) {
        std::ranges::copy(results[i].pictures, std::back_inserter(pictures));
        if (results[i].pictures.empty() && results[i].reason != nullptr) {
            printNote(files[i].string() + ": left out, as " + results[i].reason);
        }
    }
    return pictures;
}

} // namespace fctf::cli
