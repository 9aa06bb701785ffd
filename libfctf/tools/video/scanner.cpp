#include "scanner.h"

#include <utility>

#include <opencv2/imgproc.hpp>

#include "files.h"
#include "list_files.h"
#include "pixels.h"

namespace fctf::video {
namespace {

// Seconds of video between commits without a visit, and those that a resumed run reads again for the first clip.
constexpr double kCommitEvery = 60;
constexpr double kRunUp = 4;

/// What is wrong with the results, and not with one recording.
class WriteError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

template <typename Work> void writing(const Work& work) {
    try {
        work();
    } catch (const Error& error) {
        throw WriteError(error.what());
    }
}

// Files that are only numbered in a row may be of anything.
bool looksLike(const Frame& one, const Frame& other) {
    constexpr double kMostDifference = 8;
    const cv::Mat a = pictureOf(one);
    const cv::Mat b = pictureOf(other);
    const cv::Size small(32, 32);
    return a.size() == b.size() && cv::mean(cv::abs(fitted(a, small) - fitted(b, small)))[1] <= kMostDifference;
}

/// One recording with its cats drawn, and its sound.
class Annotation {
public:
    Annotation(Folder& folder, const Recording& recording, double origin)
        : file_(
              folder.create("annotated/" + fileNameFrom(recording.file.stem().string()), ".mp4", Folder::Kind::Draft)),
          origin_(origin) {}

    void add(const Frame& frame, const FrameReport& report, const std::vector<Piece>& sound) {
        cv::Mat picture = pictureOf(frame, report);
        size_ = size_.empty() ? picture.size() : size_;
        cv::resize(picture, picture, size_);
        video_.push_back(pieceOf(picture, frame.time, frame.duration));
        sound_.insert(sound_.end(), sound.begin(), sound.end());
        // The sound may start a little later.
        constexpr std::size_t kMostHeld = 15;
        if (writer_ || !sound_.empty() || video_.size() >= kMostHeld) {
            write();
        }
    }

    std::string finish(const std::vector<Piece>& sound) {
        sound_.insert(sound_.end(), sound.begin(), sound.end());
        write().finish();
        return file_.name;
    }

private:
    Writer& write() {
        if (!writer_) {
            writer_.emplace(file_, video_.front(), sound_.empty() ? nullptr : sound_.data(), origin_);
        }
        for (const Piece& piece : std::exchange(sound_, {})) {
            writer_->addSound(piece);
        }
        for (const Piece& piece : std::exchange(video_, {})) {
            writer_->addVideo(piece, piece.time);
        }
        return *writer_;
    }

    Folder::File file_;
    double origin_;
    cv::Size size_;
    std::vector<Piece> video_;
    std::vector<Piece> sound_;
    std::optional<Writer> writer_;
};

class Chain {
public:
    explicit Chain(Scan& scan)
        : scan_(scan), recorder_(scan.folder, scan.options, [this](const Error& error) { complain(error); }) {}

    void read(const Recording& recording) {
        counted_ = 0;
        file_ = recording.file;
        try {
            withErrorPrefix(recording.file.string(), [&] { decode(recording); });
        } catch (const Error& error) {
            scan_.failed(error.what());
            finish();
        }
        annotation_.reset();
        count(recording.duration.value_or(0));
    }

    void finish() {
        if (!scan_.stop) {
            recorder_.finish();
            keep(recorder_.record({}));
            commit();
            last_.reset();
        }
    }

private:
    // A stream that cannot be made into a video loses only that video.
    void complain(const Error& error) {
        writing([&] { scan_.folder.checkRoom(); });
        if (dynamic_cast<const LastingError*>(&error) != nullptr) {
            throw WriteError(error.what());
        }
        scan_.failed(file_.string() + ": " + error.what());
    }

    void annotate(const std::function<void(Annotation&)>& work) try {
        if (annotation_) {
            work(*annotation_);
        }
    } catch (const Error& error) {
        annotation_.reset();
        complain(error);
    }

    void decode(const Recording& recording) {
        Input input({.location = recording.file.string()}, scan_.decoderThreads);
        std::optional<Frame> frame = input.nextOfFile();
        // Players count from the first frame, whatever its timestamp.
        const double first = frame ? frame->time : 0;
        if (frame && recording.position > kRunUp) {
            input.seek(first + recording.position - kRunUp);
            frame = input.nextOfFile();
        }
        if (!frame) {
            throw Error("it has no frames where the last scan stopped");
        }
        if (last_ && !recording.clockIsInName && !looksLike(*last_, *frame)) {
            finish();
        }
        // The chain has one time, which runs on from file to file.
        shift_ = end_ - frame->time;
        if (scan_.annotate) {
            writing([&] { annotation_.emplace(scan_.folder, recording, end_); });
        }
        Progress progress{scan_.settings, recording.size, recording.position};
        hasView_ = false;
        for (bool isNew = false; frame && !scan_.stop; frame = input.nextOfFile()) {
            const double time = frame->time - first;
            frame->time += shift_;
            // What an earlier run has done serves only as the start of a clip.
            isNew = isNew || time >= recording.position - 1e-3;
            see(*frame, recording, time, isNew, packetsOf(input));
            progress.position = std::max(progress.position, time + frame->duration);
            progress_[recording.key] = progress;
            count(time);
            // An annotated video is whole or not at all.
            if (recorder_.isIdle() && !annotation_ && (!visits_.empty() || end_ - committedAt_ >= kCommitEvery)) {
                commit();
            }
        }
        if (!scan_.stop) {
            end(recording, packetsOf(input));
        }
    }

    Packets packetsOf(Input& input) {
        Packets packets = input.takePackets();
        for (std::vector<Piece>* track : {&packets.video, &packets.sound}) {
            for (Piece& piece : *track) {
                piece.time += shift_;
                readUntil_ = std::max(readUntil_, piece.time + piece.duration);
            }
        }
        return packets;
    }

    void see(const Frame& frame, const Recording& recording, double time, bool isNew, Packets packets) {
        const When when{recording.file.string(), time,
                        recording.clock ? std::optional(*recording.clock + time) : std::nullopt};
        const std::optional<FrameReport> report = isNew ? recorder_.search(frame, when) : std::nullopt;
        if (report) {
            report_ = *report;
        }
        if (report && !std::exchange(hasView_, true)) {
            const std::filesystem::path series = recording.series;
            std::string title = series.filename().string();
            title.erase(title.find_last_not_of("-_. ") + 1);
            recorder_.showView(frame, *report,
                               digestOf(recording.series + cv::format("%dx%d", report->width, report->height)),
                               title.empty() ? series.parent_path().filename().string() : title);
        }
        annotate([&](Annotation& video) { video.add(frame, report_, packets.sound); });
        keep(recorder_.record(std::move(packets)));
        end_ = frame.time + frame.duration;
        last_ = frame;
    }

    void end(const Recording& recording, Packets packets) {
        annotate([&](Annotation& video) { annotated_.push_back(video.finish(packets.sound)); });
        keep(recorder_.record(std::move(packets)));
        // These containers state their length; that of the others is a guess.
        const std::string kind = extensionOf(recording.file);
        const double missing = recording.duration.value_or(0) - (std::max(readUntil_, end_) - shift_);
        if (missing > 2 && (kind == ".mp4" || kind == ".mov" || kind == ".mkv" || kind == ".avi")) {
            throw Error(cv::format("it is cut short or damaged: its last %.0f s cannot be read", missing));
        }
        progress_[recording.key].done = true;
        progress_[recording.contentKey] = progress_[recording.key];
        if (recorder_.isIdle()) {
            commit();
        }
    }

    void keep(std::vector<Visit> visits) { std::ranges::move(visits, std::back_inserter(visits_)); }

    void commit() {
        committedAt_ = end_;
        writing([&] {
            std::ranges::for_each(scan_.folder.commit(std::exchange(visits_, {}), std::exchange(progress_, {}),
                                                      std::exchange(annotated_, {})),
                                  scan_.found);
        });
    }

    void count(double time) { scan_.seconds += time - std::exchange(counted_, time); }

    Scan& scan_;
    Recorder recorder_;
    std::optional<Frame> last_;
    FrameReport report_;
    /// In the chain's time: the end of the last frame and of the last packet, and the last commit.
    double end_ = 0;
    double readUntil_ = 0;
    double committedAt_ = 0;

    /// The file at hand, what makes its time the chain's, and the seconds that count as done.
    std::filesystem::path file_;
    double shift_ = 0;
    double counted_ = 0;
    bool hasView_ = false;
    std::optional<Annotation> annotation_;

    /// For the next commit.
    std::vector<Visit> visits_;
    std::map<std::string, Progress> progress_;
    std::vector<std::string> annotated_;
};

} // namespace

void scanChain(std::span<const Recording> chain, Scan& scan) {
    Chain reader(scan);
    for (const Recording& recording : chain) {
        if (!scan.stop) {
            reader.read(recording);
        }
    }
    reader.finish();
}

} // namespace fctf::video
