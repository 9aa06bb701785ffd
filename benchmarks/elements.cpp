#include <fctf/detector.h>

#include "benchmarks.h"
#include "support/harness.h"
#include "support/pictures.h"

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

void addElement(const std::string& description, const Photos& photos, cv::Size size, const std::string& format,
                const char* suffix = "") {
    const std::string factory = description.substr(0, description.find(' '));
    add(cv::format("%s/%dx%d/%s%s", factory.c_str(), size.width, size.height, format.c_str(), suffix),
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

// The library is given the very same luma.
void addElementRatio(const Photos& photos, cv::Size size) {
    add(cv::format("ratio/%dx%d/element-over-library", size.width, size.height), [=, &photos](benchmark::State& state) {
        const std::vector<Frame> frames = framesOf(photos, size, "I420");
        Harness harness(kDetect);
        Detector detector(Model::builtIn(), {.threads = 1});
        const auto byLibrary = [&](std::size_t i) {
            GstMapInfo map;
            gst_buffer_map(frames[i].buffer.get(), &map, GST_MAP_READ);
            ImageView luma = imageOf({map.data, size.width, size.height, frames[i].info.stride[0]});
            luma.limitedRange = true;
            detector.detect(luma);
            gst_buffer_unmap(frames[i].buffer.get(), &map);
        };
        compare(
            state, frames.size(), [&](std::size_t i) { harness.process(frames[i]); }, byLibrary);
    })->Iterations(kPasses);
}

// A fixed camera at 15 frames a second on which nothing moves but its sensor's noise. Each photo is watched for
// long enough to include the periodic full looks; the frames before the camera has settled are not timed.
void addStillCamera(const std::string& name, const std::string& description, const Photos& photos, cv::Size size) {
    add(cv::format("still-camera/%dx%d/%s", size.width, size.height, name.c_str()), [=,
                                                                                     &photos](benchmark::State& state) {
        constexpr std::size_t kScenes = 10;
        constexpr int kFramesPerScene = 150;
        constexpr int kSettlingFrames = 30;
        constexpr double kNoise = 4;
        for (std::size_t scene = 0; state.KeepRunningBatch(kFramesPerScene); ++scene) {
            state.PauseTiming();
            const cv::Mat photo = resized({photos[scene % kScenes * photos.size() / kScenes]}, size)[0];
            std::vector<Frame> frames(kSettlingFrames);
            std::ranges::generate(frames,
                                  [&] { return Frame::of(test::withNoise(photo, kNoise, cv::theRNG().next())); });
            Harness harness(description);
            harness.frameDuration = GST_SECOND / 15;
            std::ranges::for_each(frames, [&](const Frame& frame) { harness.process(frame); });
            state.ResumeTiming();
            for (int i = 0; i < kFramesPerScene; ++i) {
                harness.process(frames[i % frames.size()]);
            }
        }
    })->Iterations(1500);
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
    for (const cv::Size size : {cv::Size(320, 240), {640, 480}, {1280, 720}, {1920, 1080}, {3840, 2160}}) {
        for (const char* format : {"I420", "YUY2", "RGB", "P010_10LE"}) {
            addElement(kDetect, photos, size, format);
        }
        addElementRatio(photos, size);
    }
    // Each photo is a cut to another scene, which leaves the tracker many lost cats to look for.
    addElement("fctfdetect threads=1", photos, {640, 480}, "I420", "/defaults");
    addElement(kFaceDetect, photos, {640, 480}, "RGB");
    addOverlay(photos);
    addElement(std::string(kDetect) + " ! fctflog location=/dev/null", photos, {640, 480}, "I420", "/logged");
    for (const cv::Size size : {cv::Size(640, 480), {1280, 720}, {1920, 1080}}) {
        addStillCamera("full-search", kDetect, photos, size);
        addStillCamera("defaults", "fctfdetect threads=1", photos, size);
    }
}

} // namespace fctf::bench
