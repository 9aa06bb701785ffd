#include <array>
#include <cmath>
#include <cstdio>

#include <fctf/json.h>

#include "c_arguments.h"

// NOLINTBEGIN(readability-identifier-naming): the names are those of the C header
struct fctf_model {
    fctf::Model model;
};

struct fctf_detector {
    fctf::Detector detector;
};

struct fctf_stream {
    fctf::Stream stream;
};

struct fctf_report {
    bool fresh;
    std::string json;
    std::vector<fctf_cat> cats{};
    std::vector<fctf_event> events{};
};
// NOLINTEND(readability-identifier-naming)

namespace {

using namespace fctf;
using c::given;

// Keeping a message must not fail for want of memory. The longest path and its cause fit.
thread_local std::array<char, 5000> lastError{};

// No exception may cross into C.
template <typename Work> auto guarded(const Work& work) noexcept -> decltype(work()) {
    try {
        return work();
    } catch (const std::bad_alloc&) {
        std::snprintf(lastError.data(), lastError.size(), "out of memory");
    } catch (const std::exception& error) {
        std::snprintf(lastError.data(), lastError.size(), "%s", error.what());
    }
    return {};
}

Model modelOf(const fctf_model* model) {
    return model != nullptr ? model->model : Model::builtIn();
}

fctf_report* reportOf(const FrameReport& frame) {
    fctf_report report{frame.fresh, toJson(frame)};
    for (const Cat& cat : frame.cats) {
        const Box body = boxAround(cat, frame.headAspect);
        report.cats.push_back({cat.head.centre.x, cat.head.centre.y, cat.head.radius, cat.belly.x, cat.belly.y,
                               cat.score, cat.headSeen ? cat.tilt.value_or(NAN) : NAN, cat.id, body.left, body.top,
                               body.right, body.bottom, cat.headSeen, cat.entered});
    }
    for (const auto& [type, id, duration, bestPts] : frame.events) {
        report.events.push_back(
            {type == Event::Type::Enter ? FCTF_EVENT_ENTER : FCTF_EVENT_LEAVE, id, duration, bestPts.value_or(NAN)});
    }
    return new fctf_report(std::move(report));
}

} // namespace

const char* fctf_version() {
    return FCTF_VERSION;
}

const char* fctf_last_error() {
    return lastError.data();
}

fctf_model* fctf_model_built_in() {
    return guarded([] { return new fctf_model{Model::builtIn()}; });
}

fctf_model* fctf_model_load(const char* file) {
    return guarded([&] { return new fctf_model{Model::load(&given(file, "the model's file name"))}; });
}

void fctf_model_free(fctf_model* model) {
    delete model;
}

size_t fctf_report_cat_count(const fctf_report* report) {
    return report != nullptr ? report->cats.size() : 0;
}

const fctf_cat* fctf_report_cat(const fctf_report* report, size_t index) {
    return index < fctf_report_cat_count(report) ? &report->cats[index] : nullptr;
}

size_t fctf_report_event_count(const fctf_report* report) {
    return report != nullptr ? report->events.size() : 0;
}

const fctf_event* fctf_report_event(const fctf_report* report, size_t index) {
    return index < fctf_report_event_count(report) ? &report->events[index] : nullptr;
}

bool fctf_report_is_fresh(const fctf_report* report) {
    return report != nullptr && report->fresh;
}

const char* fctf_report_json(const fctf_report* report) {
    return report != nullptr ? report->json.c_str() : "null";
}

void fctf_report_free(fctf_report* report) {
    delete report;
}

fctf_options fctf_default_options() {
    const auto [threshold, minRadius, maxRadius, threads] = Options();
    return {threshold, minRadius, maxRadius, threads, {}};
}

fctf_detector* fctf_detector_new(const fctf_model* model, const fctf_options* options) {
    return guarded([&] { return new fctf_detector{Detector(modelOf(model), c::optionsOf(options))}; });
}

fctf_report* fctf_detect(fctf_detector* detector, const fctf_image* image) {
    return guarded([&] {
        const ImageView view = c::viewOf(given(image, "the image"));
        return reportOf({.width = view.width,
                         .height = view.height,
                         .cats = given(detector, "the detector").detector.detect(view)});
    });
}

void fctf_detector_free(fctf_detector* detector) {
    delete detector;
}

fctf_stream_options fctf_default_stream_options() {
    const StreamOptions usual;
    return {fctf_default_options(), usual.track, usual.motionGate, usual.interval, 0, 0, 0, 0, nullptr, nullptr, {}};
}

fctf_stream* fctf_stream_new(const fctf_model* model, const fctf_stream_options* options) {
    return guarded([&] { return new fctf_stream{Stream(modelOf(model), c::optionsOf(options))}; });
}

bool fctf_stream_configure(fctf_stream* stream, const fctf_model* model, const fctf_stream_options* options) {
    return guarded([&] {
        given(stream, "the stream").stream.configure(modelOf(model), c::optionsOf(options));
        return true;
    });
}

fctf_report* fctf_stream_process(fctf_stream* stream, const fctf_frame* frame) {
    return guarded(
        [&] { return reportOf(given(stream, "the stream").stream.process(c::frameOf(given(frame, "the frame")))); });
}

bool fctf_stream_restart(fctf_stream* stream) {
    return guarded([&] {
        given(stream, "the stream").stream.restart();
        return true;
    });
}

fctf_report* fctf_stream_finish(fctf_stream* stream) {
    return guarded([&] { return reportOf(given(stream, "the stream").stream.finish()); });
}

void fctf_stream_free(fctf_stream* stream) {
    delete stream;
}
