#include "frames.h"

#include <array>

#include <opencv2/imgproc.hpp>

#include "files.h"
#include "list_files.h"
#include "pixels.h"

namespace fctf {

bool isVideo(const std::filesystem::path& file) {
    constexpr std::array kExtensions{".mp4",   ".m4v",  ".mov",  ".mkv",  ".webm", ".avi", ".ts",
                                     ".mts",   ".m2ts", ".mpg",  ".mpeg", ".flv",  ".wmv", ".asf",
                                     ".3gp",   ".ogv",  ".h264", ".264",  ".h265", ".265", ".hevc",
                                     ".mjpeg", ".mjpg", ".m2t",  ".vob",  ".mxf",  ".3g2", ".dav"};
    return std::ranges::count(kExtensions, extensionOf(file)) > 0;
}

void forEachFrame(const std::filesystem::path& file, double leastStep,
                  const std::function<void(const GreyView& frame, double seconds)>& use) {
    withErrorPrefix(file.string(), [&] {
        video::Input input({.location = file.string()}, 0);
        video::Pace pace(leastStep);
        std::optional<double> first;
        while (const std::optional<video::Frame> frame = input.nextOfFile()) {
            input.takePackets();
            first = first.value_or(frame->time);
            if (pace.isDue(frame->time)) {
                cv::Mat grey;
                cv::cvtColor(pictureOf(*frame), grey, cv::COLOR_BGR2GRAY);
                use({grey.data, grey.cols, grey.rows, static_cast<std::ptrdiff_t>(grey.step)}, frame->time - *first);
            }
        }
    });
}

} // namespace fctf
