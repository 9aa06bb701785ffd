// opencv-video FILE
// Follows the cats of a video or a picture with OpenCV and the C++ API, and prints a line of JSON for each frame.

#include <iostream>

#include <opencv2/videoio.hpp>

#include <fctf/json.h>
#include <fctf/opencv.h>
#include <fctf/stream.h>

int main(int argc, char** argv) try {
    cv::VideoCapture video(argc == 2 ? argv[1] : "", cv::CAP_FFMPEG);
    if (!video.isOpened()) {
        throw std::runtime_error("usage: opencv-video FILE, where FILE is a video or a picture");
    }
    fctf::Stream stream;
    fctf::VideoFrame frame;
    if (const double rate = video.get(cv::CAP_PROP_FPS); rate > 0) {
        frame.duration = 1 / rate;
    }
    frame.pts = 0;
    for (cv::Mat pixels; video.read(pixels); *frame.pts += frame.duration) {
        frame.image = fctf::viewOf(pixels);
        std::cout << fctf::toJson(stream.process(frame)) << '\n';
    }
    std::cout << fctf::toJson(stream.finish()) << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
