#pragma once

#include <opencv2/core.hpp>

#include "folder.h"
#include "input.h"

namespace fctf::video {

/// Writes an MP4 in fragments of a second, so that it plays however early it is cut off. H.264, H.265 and AAC are
/// copied; anything else is encoded as H.264 and AAC.
class Writer {
public:
    /// The pieces show the formats; `sound` may be null. The file's time 0 is `origin`.
    Writer(Folder::File file, const Piece& video, const Piece* sound, double origin,
           Orientation orientation = Orientation::Upright);

    [[nodiscard]] const std::string& name() const { return file_.name; }
    /// Whether the piece has the format that the video began with.
    [[nodiscard]] bool takes(const Piece& video) const;

    /// In the order of decoding. `decodeBy` is no later than the time of this piece or of any after it.
    void addVideo(const Piece& piece, double decodeBy);
    void addSound(const Piece& piece);
    /// Returns when all is on the disk.
    void finish();

private:
    void push(GstElement* source, const Piece& piece, double decodeAt);

    Folder::File file_;
    std::shared_ptr<GstCaps> videoCaps_;
    /// Null once the sound has ended.
    std::shared_ptr<GstCaps> soundCaps_;
    double origin_;
    double videoAt_ = -1;
    double soundAt_ = -1;
    Pipeline pipeline_;
};

/// A BGR picture as raw video.
Piece pieceOf(const cv::Mat& picture, double time, double duration);

} // namespace fctf::video
