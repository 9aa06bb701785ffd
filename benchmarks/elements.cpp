#include "benchmarks.h"
#include "support/harness.h"

namespace fctf::bench {
namespace {

using test::Frame;
using test::Harness;

constexpr const char* kDetect = "fctfdetect threads=1 track=false motion-gate=false";

// A box of 24 pixels holds a head of radius 16, the smallest that fctfdetect seeks at 640x480.
constexpr const char* kFaceDetect =
    "facedetect profile=/usr/share/opencv4/haarcascades/haarcascade_frontalcatface_extended.xml display=false "
    "scale-factor=1.1 min-size-width=24 min-size-height=24";

std::vector<Frame> framesOf(const Photos& photos, cv::Size size, const std::string& format) {
    std::vector<Frame> frames;
    for (const cv::Mat& photo : resized(photos, size)) {
        frames.push_back(Frame::of(photo, format));
    }
    return frames;
}

void addElement(const std::string& description, const Photos& photos, cv::Size size, const std::string& format) {
    const std::string factory = description.substr(0, description.find(' '));
    add(cv::format("%s/%dx%d/%s", factory.c_str(), size.width, size.height, format.c_str()),
        [=, &photos](benchmark::State& state) {
            const std::vector<Frame> frames = framesOf(photos, size, format);
            if (gst_registry_check_feature_version(gst_registry_get(), factory.c_str(), 0, 0, 0) == FALSE) {
                state.SkipWithError("the element is not installed");
                return;
            }
            Harness harness(description);
            timeEach(state, frames.size(), [&](std::size_t i) { harness.process(frames[i]); });
        });
}

void addOverlay(const Photos& photos) {
    add("fctfoverlay/1920x1080/I420/one-cat", [&photos](benchmark::State& state) {
        std::vector<Frame> frames;
        Harness detect(kDetect);
        for (const Frame& frame : framesOf(photos, {1920, 1080}, "I420")) {
            frames.push_back(detect.process(frame));
        }
        std::erase_if(frames, [](const Frame& frame) { return frame.cats().size() != 1; });
        if (frames.empty()) {
            state.SkipWithError("no photo shows one cat");
            return;
        }
        Harness overlay("fctfoverlay");
        overlay.process(frames[0]);
        // Each buffer goes round as its only reference, so that no pixels are copied.
        timeEach(state, frames.size(), [&](std::size_t i) {
            frames[i].buffer.reset(gst_harness_push_and_pull(overlay.get(), frames[i].buffer.release()));
        });
    });
}

} // namespace

void addElements(const Photos& photos) {
    for (const cv::Size size : {cv::Size(640, 480), {1920, 1080}}) {
        for (const char* format : {"I420", "YUY2", "RGB", "P010_10LE"}) {
            addElement(kDetect, photos, size, format);
        }
    }
    addElement(kFaceDetect, photos, {640, 480}, "RGB");
    addOverlay(photos);
}

} // namespace fctf::bench
