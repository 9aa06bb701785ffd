// The C API: its structures as the C++ API's, then its functions.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>

#include <fctf/error.h>
#include <fctf/fctf.h>
#include <fctf/json.h>
#include <fctf/stream.h>

#include "grey.h"
#include "parallel.h"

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
    /// It owns the texts that the cats and the events point to.
    fctf::FrameReport frame;
    std::string json{};
    std::vector<fctf_cat> cats{};
    std::vector<fctf_event> events{};
};
// NOLINTEND(readability-identifier-naming)

namespace {

using namespace fctf;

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

template <typename T> T& given(T* pointer, const char* name) {
    if (pointer == nullptr) {
        throw Error(name + std::string(" is NULL"));
    }
    return *pointer;
}

struct Packing {
    ColourSpace colourSpace;
    int pixelBytes;
    int depth;
    /// Of the grey, or of the red, green and blue.
    std::array<int, 3> offsets;
};

// In the order of fctf_format.
constexpr std::array<Packing, FCTF_FORMAT_ABGR + 1> kPackings{{{ColourSpace::Grey, 1, 8, {0}},
                                                               {ColourSpace::Grey, 2, 16, {0}},
                                                               {ColourSpace::Grey, 2, 10, {0}},
                                                               {ColourSpace::Grey, 2, 8, {0}},
                                                               {ColourSpace::Grey, 2, 8, {1}},
                                                               {ColourSpace::Rgb, 3, 8, {0, 1, 2}},
                                                               {ColourSpace::Rgb, 3, 8, {2, 1, 0}},
                                                               {ColourSpace::Rgb, 4, 8, {0, 1, 2}},
                                                               {ColourSpace::Rgb, 4, 8, {2, 1, 0}},
                                                               {ColourSpace::Rgb, 4, 8, {1, 2, 3}},
                                                               {ColourSpace::Rgb, 4, 8, {3, 2, 1}}}};

// Programs that are already built hold these, so a new member must come out of the reserved room.
static_assert(sizeof(void*) != 8 || (sizeof(fctf_image) == 32 && sizeof(fctf_options) == 64 &&
                                     sizeof(fctf_stream_options) == 184 && sizeof(fctf_frame) == 112));
static_assert(FCTF_TRANSVERSE == static_cast<int>(Orientation::Transverse));
static_assert(FCTF_EVENT_ZONE_LEAVE == static_cast<int>(Event::Type::ZoneLeave));

ImageView viewOf(const fctf_image& image) {
    if (image.format < 0 || image.format >= std::ssize(kPackings)) {
        throw Error("the image's format is not an fctf_format");
    }
    const Packing& packing = kPackings[image.format];
    const std::uint8_t* data = &given(static_cast<const std::uint8_t*>(image.data), "the image's data");
    ImageView view{image.width, image.height, packing.colourSpace, image.limited_range};
    for (std::size_t i = 0; i < view.components.size(); ++i) {
        view.components[i] = {data + packing.offsets[i], image.stride, packing.pixelBytes, packing.depth};
    }
    return view;
}

VideoFrame frameOf(const fctf_frame& frame) {
    const VideoFrame usual{};
    return {.image = viewOf(frame.image),
            .pts = frame.has_pts ? std::optional(frame.pts) : std::nullopt,
            .duration = frame.duration == 0 ? usual.duration : frame.duration,
            .orientation = static_cast<Orientation>(frame.orientation),
            .pixelAspect = frame.pixel_aspect == 0 ? usual.pixelAspect : frame.pixel_aspect,
            .interlaced = frame.interlaced,
            .live = frame.live};
}

std::shared_ptr<const Mask> maskOf(const fctf_image& image) {
    Buffer<std::uint8_t> storage;
    const GreyView grey = arenaOf(1).execute([&] { return toGrey(viewOf(image), storage); });
    const auto mask = std::make_shared<Mask>(Mask{grey.width, grey.height, {}});
    for (int y = 0; y < grey.height; ++y) {
        const std::uint8_t* row = grey.data + y * grey.stride;
        std::transform(row, row + grey.width, std::back_inserter(mask->pixels), [&](int level) {
            return image.limited_range ? std::clamp((level - 16) * 255 / 219, 0, 255) : level;
        });
    }
    return mask;
}

Options optionsOf(const fctf_options* options) {
    return options != nullptr ? Options{options->threshold, options->min_radius, options->max_radius, options->threads}
                              : Options();
}

StreamOptions optionsOf(const fctf_stream_options* options) {
    if (options == nullptr) {
        return {};
    }
    const auto& [search, track, motionGate, interval, x, y, width, height, mask, source, leaveAfter, zones, reserved] =
        *options;
    const bool anywhere = x == 0 && y == 0 && width == 0 && height == 0;
    return {.search = optionsOf(&search),
            .track = track,
            .motionGate = motionGate,
            .interval = interval,
            .region = anywhere ? std::nullopt : std::optional(Box{x, y, x + width, y + height}),
            .mask = mask != nullptr ? maskOf(*mask) : nullptr,
            .source = source != nullptr ? source : "",
            .leaveAfter = leaveAfter,
            .zones = parseZones(zones != nullptr ? zones : "")};
}

Model modelOf(const fctf_model* model) {
    return model != nullptr ? model->model : Model::builtIn();
}

fctf_report* reportOf(FrameReport frame) {
    auto report = std::make_unique<fctf_report>(fctf_report{std::move(frame)});
    report->json = toJson(report->frame);
    for (const Cat& cat : report->frame.cats) {
        const Box body = boxAround(cat, report->frame.headAspect);
        report->cats.push_back({cat.head.centre.x, cat.head.centre.y, cat.head.radius, cat.belly.x, cat.belly.y,
                                cat.score, cat.headSeen ? cat.tilt.value_or(NAN) : NAN, cat.id, body.left, body.top,
                                body.right, body.bottom, cat.headSeen, cat.entered, cat.name.c_str()});
    }
    for (const Event& event : report->frame.events) {
        report->events.push_back({static_cast<fctf_event_type>(event.type), event.id, event.duration,
                                  event.bestPts.value_or(NAN), event.name.c_str(), event.zone.c_str()});
    }
    return report.release();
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

const char* fctf_report_cat_zone(const fctf_report* report, size_t cat, size_t index) {
    if (cat >= fctf_report_cat_count(report)) {
        return nullptr;
    }
    const auto& zones = report->frame.cats[cat].zones;
    return zones && index < zones->size() ? (*zones)[index].c_str() : nullptr;
}

size_t fctf_report_event_count(const fctf_report* report) {
    return report != nullptr ? report->events.size() : 0;
}

const fctf_event* fctf_report_event(const fctf_report* report, size_t index) {
    return index < fctf_report_event_count(report) ? &report->events[index] : nullptr;
}

bool fctf_report_is_fresh(const fctf_report* report) {
    return report != nullptr && report->frame.fresh;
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
    return guarded([&] { return new fctf_detector{Detector(modelOf(model), optionsOf(options))}; });
}

fctf_report* fctf_detect(fctf_detector* detector, const fctf_image* image) {
    return guarded([&] {
        const ImageView view = viewOf(given(image, "the image"));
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
    fctf_stream_options options{};
    options.search = fctf_default_options();
    options.track = usual.track;
    options.motion_gate = usual.motionGate;
    options.interval = usual.interval;
    return options;
}

fctf_stream* fctf_stream_new(const fctf_model* model, const fctf_stream_options* options) {
    return guarded([&] { return new fctf_stream{Stream(modelOf(model), optionsOf(options))}; });
}

bool fctf_stream_configure(fctf_stream* stream, const fctf_model* model, const fctf_stream_options* options) {
    return guarded([&] {
        given(stream, "the stream").stream.configure(modelOf(model), optionsOf(options));
        return true;
    });
}

fctf_report* fctf_stream_process(fctf_stream* stream, const fctf_frame* frame) {
    return guarded(
        [&] { return reportOf(given(stream, "the stream").stream.process(frameOf(given(frame, "the frame")))); });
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
