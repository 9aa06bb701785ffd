// fctflog writes the poses that fctfdetect attached as JSON Lines, and passes the frames on.
//
//   gst-launch-1.0 filesrc location=cats.mp4 ! decodebin ! fctfdetect ! fctflog location=cats.jsonl ! fakesink

#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <tuple>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fctf/json.h>

#include "element.h"
#include "event_feed.h"
#include "pose_meta.h"
#include "video.h"

namespace fctf::gst {
namespace {

/// A file that grows by whole lines, unbuffered. Logging libraries rotate files by their own rules; they neither
/// follow logrotate's renaming nor take back half a line. Failures throw a Failure that names the file.
class LineFile {
public:
    /// `path` is - for standard output. What the file holds is kept.
    explicit LineFile(std::string path) : path_(std::move(path)), descriptor_(open()) {}
    LineFile(const LineFile&) = delete;
    LineFile& operator=(const LineFile&) = delete;
    ~LineFile() { close(descriptor_); }

    /// The same for every name of the file.
    [[nodiscard]] std::string identity() const {
        std::error_code ignored;
        return std::filesystem::weakly_canonical(path_, ignored);
    }

    /// Before the first line: empties the file, or else ends a line that a power cut has left unfinished.
    void begin(bool append) {
        if (!followRotation()) {
            return;
        }
        if (!append && ftruncate(descriptor_, 0) != 0) {
            fail(GST_RESOURCE_ERROR_WRITE, errno);
        }
        if (char last = 0; std::ifstream(path_).seekg(-1, std::ios::end).get(last) && last != '\n') {
            write("");
        }
    }

    void write(std::string line) {
        followRotation();
        line += '\n';
        for (std::string_view rest = line; !rest.empty();) {
            const ssize_t written = ::write(descriptor_, rest.data(), rest.size());
            if (written < 0 && errno != EINTR) {
                const int cause = errno;
                // Half a line would spoil the next one that is appended. On a pipe this fails, harmlessly.
                if (const auto part = static_cast<off_t>(line.size() - rest.size()); part > 0) {
                    std::ignore = ftruncate(descriptor_, lseek(descriptor_, 0, SEEK_CUR) - part);
                }
                fail(GST_RESOURCE_ERROR_WRITE, cause);
            }
            rest.remove_prefix(std::max<ssize_t>(written, 0));
        }
    }

    void sync() {
        if (followRotation() && fdatasync(descriptor_) != 0) {
            fail(GST_RESOURCE_ERROR_SYNC, errno);
        }
    }

private:
    [[nodiscard]] int open() const {
        const int descriptor = path_ == "-" ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                            : ::open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
        if (descriptor < 0) {
            fail(GST_RESOURCE_ERROR_OPEN_WRITE, errno);
        }
        return descriptor;
    }

    // Opens the name again if the file has been renamed or removed. Returns false for what is no named file.
    bool followRotation() {
        struct stat opened {};
        if (path_ == "-" || fstat(descriptor_, &opened) != 0 || !S_ISREG(opened.st_mode)) {
            return false;
        }
        struct stat named {};
        if (stat(path_.c_str(), &named) != 0 || named.st_ino != opened.st_ino || named.st_dev != opened.st_dev) {
            close(std::exchange(descriptor_, open()));
        }
        return true;
    }

    [[noreturn]] void fail(GstResourceError code, int cause) const {
        throw Failure(cause == ENOSPC ? GST_RESOURCE_ERROR_NO_SPACE_LEFT : code,
                      (path_ == "-" ? "standard output" : path_) + ": cannot write: " + g_strerror(cause));
    }

    std::string path_;
    int descriptor_;
};

enum Mode : int { Frames, Cats, Events };

GType modeType() {
    static constexpr std::array<GEnumValue, 4> kValues{{{Frames, "Every frame", "frames"},
                                                        {Cats, "Frames with cats or events", "cats"},
                                                        {Events, "Frames with events", "events"},
                                                        {}}};
    return g_enum_register_static("GstFctfLogMode", kValues.data());
}

class Log : public Element {
public:
    Log(GstBaseTransform* base, Properties& properties)
        : Element(base, properties), file_(properties.now().text("location")) {}

    void process(GstBuffer* buffer) override {
        std::optional<FrameReport> report = poseMetaOf(buffer);
        if (!report && !std::exchange(warned_, true)) {
            warn("frames have no poses to log; put fctfdetect before fctflog, with no crop, flip or mixer between");
        }
        // fctfdetect gives the time of day to frames that it knows only by their arrival.
        recording_ = (recording_ ? *recording_ : isRecording(base_->sinkpad)) && (!report || report->time.empty());
        write(events_.linesFor(std::move(report), secondsOf(GST_BUFFER_DURATION(buffer)).value_or(0)));
    }

    void onEvent(GstEvent* event) override {
        if (GST_EVENT_TYPE(event) == GST_EVENT_EOS) {
            events_.findDetectors();
            write(events_.close());
            // A recording in which nothing happened must not leave another's lines standing.
            if (recording_.has_value() && !warned_) {
                begin();
            }
        }
    }

    // Pipelines stop from the sink back, so the detector has not ended its visits yet.
    void stop() override {
        write(events_.close());
        if (begun_) {
            file_.sync();
        }
    }

private:
    void write(const std::vector<FrameReport>& reports) {
        const int mode = properties_.now().value("mode", g_value_get_enum);
        for (const FrameReport& report : reports) {
            if (mode == Frames || !report.events.empty() || (mode == Cats && !report.cats.empty())) {
                begin();
                file_.write(toJson(report));
            }
        }
    }

    void begin() {
        if (std::exchange(begun_, true)) {
            return;
        }
        // The mark is on the GObject, as it must outlast a stop.
        const std::string mark = "fctflog wrote " + file_.identity();
        const Settings settings = properties_.now();
        const bool append = settings.isSet("append") ? settings.flag("append")
                                                     : !recording_.value_or(false) ||
                                                           g_object_get_data(G_OBJECT(base_), mark.c_str()) != nullptr;
        GST_CAT_INFO_OBJECT(category(), base_, "%s the file", append ? "appending to" : "replacing");
        file_.begin(append);
        g_object_set_data(G_OBJECT(base_), mark.c_str(), base_);
    }

    EventReader events_{base_->sinkpad};
    LineFile file_;
    /// None before the first frame.
    std::optional<bool> recording_;
    bool begun_ = false;
    bool warned_ = false;
};

} // namespace

const ElementClass& logClass() {
    static const auto* const kClass = new ElementClass{
        .name = "fctflog",
        .typeName = "GstFctfLog",
        .longName = "Cat pose log",
        .classification = "Filter/Analyzer/Video",
        .description = "Writes what fctfdetect found as JSON Lines",
        .sinkCaps = "ANY",
        .sourceCaps = "ANY",
        .properties = {g_param_spec_string("location", "Location", "The file to write; - for standard output", "-",
                                           kSetBeforeStart),
                       g_param_spec_enum("mode", "Mode", "Which frames get a line", modeType(), Frames, kSetAnyTime),
                       g_param_spec_boolean(
                           "append", "Append",
                           "Add to the file in place of replacing it; if unset, only a recording replaces it", FALSE,
                           kSetBeforeStart)},
        .onlyWatches = true,
        .start = startElement<Log>,
    };
    return *kClass;
}

} // namespace fctf::gst
