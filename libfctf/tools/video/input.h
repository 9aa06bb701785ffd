#pragma once

#include <atomic>
#include <cmath>
#include <optional>
#include <vector>

#include <fctf/image.h>

#include "pipeline.h"

namespace fctf::video {

/// A buffer with its caps. Times are seconds: into a file, or since a camera was opened.
struct Piece {
    std::shared_ptr<GstBuffer> buffer;
    std::shared_ptr<GstCaps> caps;
    double time = 0;
    double duration = 0;
};

/// Decoded, with 8 bits of luma.
struct Frame : Piece {
    Orientation orientation = Orientation::Upright;
};

/// What a clip is made of: the video as it was before its decoder, and the sound, as AAC or raw.
struct Packets {
    std::vector<Piece> video;
    std::vector<Piece> sound;
};

/// Picks the first frame, and then each that is a step or more from the last one picked.
class Pace {
public:
    explicit Pace(double step) : step_(step) {}

    bool isDue(double time) {
        // Timestamps are rounded, in some containers to the millisecond.
        const bool due = std::abs(time - last_) >= step_ - 1e-3;
        last_ = due ? time : last_;
        return due;
    }

private:
    double step_;
    double last_ = -HUGE_VAL;
};

struct Source {
    enum class Kind { File, Uri, Device };

    Kind kind = Kind::File;
    std::string location;
    std::string user{};
    std::string password{};

    /// Whether it sends each frame as it is taken.
    [[nodiscard]] bool isPaced() const { return kind == Kind::Device || location.starts_with("rtsp"); }
};

/// Decodes one file, or one connection to a camera. A file waits for its reader; anything else plays at its own pace,
/// and loses the frames, but not the packets, that are not taken in time. Errors give only the cause.
class Input {
public:
    /// With 0 threads, the decoder chooses.
    Input(Source source, int threads);

    /// None if there is no frame within a tenth of a second.
    std::optional<Frame> next();
    /// Likewise, but it waits on until the end of the stream.
    std::optional<Frame> nextOfFile();
    [[nodiscard]] bool ended() const { return ended_; }
    /// Those since the last call. A frame's packets are here before it is.
    Packets takePackets();

    /// These three need a first frame.
    [[nodiscard]] std::optional<double> duration() const;
    /// The Unix time that the container gives.
    std::optional<double> recordedAt();
    /// Goes to the key frame before that time, if the container can.
    void seek(double time);

private:
    void adjust(GstElement* element);
    void link(GstPad* pad);
    void tap(GstElement* element, const char* pad, bool isSound);
    void keep(GstPad* pad, GstPadProbeInfo* info, bool isSound);
    GstPadProbeReturn observe(GstPadProbeInfo* info);
    [[nodiscard]] std::optional<double> timeOf(GstBuffer* buffer, const GstSegment* segment) const;

    Source source_;
    int threads_;
    bool ended_ = false;
    bool hadFrame_ = false;
    /// Where the last frame ended, for frames without a timestamp.
    double end_ = 0;
    std::atomic<bool> hasDecoder_ = false;
    std::atomic<bool> hasVideo_ = false;
    std::atomic<bool> hasSound_ = false;
    std::atomic<Orientation> orientation_ = Orientation::Upright;
    /// Guards the three below.
    std::mutex mutex_;
    Packets packets_;
    double packetsEnd_ = 0;
    std::optional<double> recordedAt_;
    GstElement* frames_ = nullptr;
    /// Last, so that its threads end before the rest goes.
    Pipeline pipeline_;
};

} // namespace fctf::video
