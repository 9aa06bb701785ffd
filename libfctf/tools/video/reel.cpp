#include "reel.h"

#include <opencv2/imgproc.hpp>

#include "files.h"
#include "pixels.h"
#include "writer.h"

namespace fctf::video {

std::optional<std::string> writeReel(Folder& folder, const std::atomic<bool>& stop) {
    const cv::Size size(1280, 720);
    std::optional<Writer> writer;
    double end = 0;
    for (const Folder::Clip& clip : folder.clips()) {
        withErrorPrefix(clip.file.string(), [&] {
            Input input({.location = clip.file.string()}, 0);
            std::optional<double> shift;
            for (auto frame = input.nextOfFile(); frame && !stop; frame = input.nextOfFile()) {
                input.takePackets();
                // A clip starts at a key frame, which may be long before the cat.
                if (frame->time < clip.start - 1) {
                    continue;
                }
                shift = shift.value_or(end - frame->time);
                cv::Mat picture = pictureOf(*frame);
                const double scale = std::min(1.0 * size.width / picture.cols, 1.0 * size.height / picture.rows);
                cv::resize(picture, picture, {}, scale, scale, scale < 1 ? cv::INTER_AREA : cv::INTER_LINEAR);
                cv::Mat screen = cv::Mat::zeros(size, CV_8UC3);
                picture.copyTo(screen({cv::Point((size - picture.size()) / 2), picture.size()}));
                const Piece piece = pieceOf(screen, frame->time + *shift, frame->duration);
                if (!writer) {
                    writer.emplace(folder.create("reels/reel", ".mp4", Folder::Kind::Draft), piece, nullptr, 0);
                }
                writer->addVideo(piece, piece.time);
                end = piece.time + piece.duration;
            }
        });
    }
    if (!writer || stop) {
        return std::nullopt;
    }
    writer->finish();
    folder.commit({}, {}, {writer->name()});
    return writer->name();
}

} // namespace fctf::video
