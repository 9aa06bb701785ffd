#include <hwy/targets.h>
#include <opencv2/imgproc.hpp>

#include <fctf/opencv.h>
#include <fctf/stream.h>

#include "benchmarks.h"
#include "cat_search.h"
#include "frames.h"
#include "grey.h"
#include "model_format.h"
#include "parallel.h"
#include "support/pictures.h"

namespace fctf::bench {
namespace {

const cv::Size kVga(640, 480);

struct Inputs {
    cv::Mat bgr;
    Buffer<std::uint8_t> storage;
    GreyView grey;
    Pyramid pyramid;
};

void addStage(const std::string& name, const Photos& photos, const std::function<void(Inputs&)>& run) {
    add("stage/" + name, [&photos, run](benchmark::State& state) {
        const Photos frames = resized(photos, kVga);
        std::vector<Inputs> inputs(frames.size());
        for (std::size_t i = 0; i < frames.size(); ++i) {
            inputs[i].bgr = frames[i];
            inputs[i].grey = toGrey(viewOf(frames[i]), inputs[i].storage);
            inputs[i].pyramid.build(inputs[i].grey);
        }
        arenaOf(1).execute([&] { timeEach(state, inputs.size(), [&](std::size_t i) { run(inputs[i]); }); });
    });
}

// A level's cost is the difference between the search up to it and the search up to the one before.
void addLevels(const Photos& photos) {
    const ModelData whole = decodeModel(embeddedCatModel(), "the built-in model");
    ModelData part;
    part.set(kCalibrationSection, whole.get(kCalibrationSection));
    for (const auto& [tag, level] : Model::builtIn().hierarchy().levels) {
        part.sections.insert(*whole.sections.find(tag));
        addStage("up-to-" + std::string(tag), photos, [hierarchy = std::make_shared<Hierarchy>(part)](Inputs& in) {
            findCats(*hierarchy, {in.pyramid}, Options().threshold);
        });
    }
}

Photos greyFrames(const Photos& photos, cv::Size size) {
    Photos frames = resized(photos, size);
    for (cv::Mat& frame : frames) {
        cv::cvtColor(frame, frame, cv::COLOR_BGR2GRAY);
    }
    return frames;
}

void addThreadRatio(const Photos& photos, cv::Size size) {
    add(cv::format("ratio/%dx%d/one-thread-over-two", size.width, size.height), [=, &photos](benchmark::State& state) {
        const Photos frames = greyFrames(photos, size);
        Detector one(Model::builtIn(), {.threads = 1});
        Detector two(Model::builtIn(), {.threads = 2});
        compare(
            state, frames.size(), [&](std::size_t i) { detect(one, frames[i]); },
            [&](std::size_t i) { detect(two, frames[i]); });
    })->Iterations(kPasses);
}

void addLibrary(const std::string& variant, const Photos& photos, cv::Size size, std::int64_t disabledTargets = 0) {
    add(cv::format("library/%dx%d/%s", size.width, size.height, variant.c_str()),
        [=, &photos](benchmark::State& state) {
            const Photos frames = greyFrames(photos, size);
            hwy::DisableTargets(disabledTargets);
            Detector detector(Model::builtIn(), {.threads = 1});
            timeEach(state, frames.size(), [&](std::size_t i) { detect(detector, frames[i]); });
            hwy::DisableTargets(0);
        });
}

// Nine photos in one frame, of which about six have a cat.
cv::Mat crowdOf(const Photos& photos, std::size_t first) {
    cv::Mat frame(kVga, CV_8UC3, cv::Scalar());
    const cv::Size part = kVga / 3;
    for (int i = 0; i < 9; ++i) {
        cv::resize(photos[(first + i * photos.size() / 9) % photos.size()],
                   frame({{i % 3 * part.width, i / 3 * part.height}, part}), part, 0, 0, cv::INTER_AREA);
    }
    return frame;
}

// Of every ten frames, one is crowded and one is noisy; a few are nothing but noise.
void addSpread(const Photos& photos) {
    add("library/640x480/spread", [&photos](benchmark::State& state) {
        Photos frames = resized(photos, kVga);
        for (std::size_t i = 0; i < frames.size(); ++i) {
            const cv::Mat scene = i % 10 == 3   ? crowdOf(photos, i)
                                  : i % 10 == 7 ? test::withNoise(frames[i], i % 50 == 7 ? 500 : 15, i)
                                                : frames[i];
            cv::cvtColor(scene, frames[i], cv::COLOR_BGR2GRAY);
        }
        Detector detector(Model::builtIn(), {.threads = 1});
        Times all;
        while (state.KeepRunning()) {
            all.pass(frames.size(), [&](std::size_t i) { detect(detector, frames[i]); });
        }
        std::vector<double>& times = all.times;
        std::ranges::sort(times);
        state.counters = {
            {"median", times[times.size() / 2]}, {"p99", times[(times.size() - 1) * 99 / 100]}, {"most", times.back()}};
    })->Iterations(kPasses);
}

// The same scene at each size, and the same smallest head, so that the time should follow the pixels.
void addExtremes(const Photos& photos) {
    for (const std::string scene : {"black", "noise", "crowd"}) {
        for (const int copies : {1, 3, 9}) {
            const cv::Size size = kVga * copies;
            add(cv::format("extremes/%s/%dx%d", scene.c_str(), size.width, size.height),
                [=, &photos](benchmark::State& state) {
                    const cv::Mat part = scene == "crowd"   ? crowdOf(photos, 0)
                                         : scene == "noise" ? test::noise(kVga.width, kVga.height, 1).grey
                                                            : cv::Mat(kVga, CV_8U, cv::Scalar());
                    const cv::Mat frame = cv::repeat(part, copies, copies);
                    Detector detector(Model::builtIn(), {.minRadius = 16, .threads = 1});
                    timeEach(state, 1, [&](std::size_t) {
                        state.counters["cats"] = static_cast<double>(detect(detector, frame).size());
                    });
                });
        }
    }
}

} // namespace

// With default settings; and with a model that has no looks, for their cost.
void addClip(const std::filesystem::path& clip) {
    for (const bool looks : {true, false}) {
        add("clip/" + clip.stem().string() + (looks ? "" : "/no-looks"), [=](benchmark::State& state) {
            std::vector<std::pair<cv::Mat, double>> frames;
            forEachFrame(clip, 0, [&](const GreyView& frame, double seconds) {
                const cv::Mat view(frame.height, frame.width, CV_8U, const_cast<std::uint8_t*>(frame.data),
                                   frame.stride);
                frames.emplace_back(view.clone(), seconds);
            });
            ModelData data = decodeModel(embeddedCatModel(), "the built-in model");
            data.sections.erase(looks ? "" : "looks");
            Stream stream(Model(std::make_shared<Hierarchy>(data)), {.search = {.threads = 1}});
            timeEach(state, frames.size(), [&](std::size_t i) {
                if (i == 0) {
                    stream.restart();
                }
                stream.process({viewOf(frames[i].first), frames[i].second});
            });
        });
    }
}

void addStages(const Photos& photos) {
    addStage("grey-from-bgr", photos, [](Inputs& in) { toGrey(viewOf(in.bgr), in.storage); });
    addStage("pyramid", photos, [](Inputs& in) { in.pyramid.build(in.grey); });
    addLevels(photos);
    for (const cv::Size size : {cv::Size(320, 240), kVga, {1280, 720}, {1920, 1080}, {3840, 2160}}) {
        addLibrary("1-thread", photos, size);
        addThreadRatio(photos, size);
    }
    addSpread(photos);
    addExtremes(photos);
    addLibrary("1-thread-avx2", photos, kVga, HWY_AVX2 - 1);
    addLibrary("1-thread-sse4", photos, kVga, HWY_SSE4 - 1);
}

} // namespace fctf::bench
