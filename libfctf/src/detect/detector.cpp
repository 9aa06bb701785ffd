#include <fctf/detector.h>

#include <cmath>

#include <fctf/error.h>

#include "compute/parallel.h"
#include "detect/search.h"
#include "image/grey.h"

namespace fctf {
namespace {

const Options& checked(const Options& options) {
    if (!(options.threshold >= 0 && options.threshold <= 1)) {
        throw Error("the threshold must be from 0 to 1");
    }
    for (const double radius : {options.minRadius, options.maxRadius}) {
        if (radius != 0 && !(radius >= kSmallestRadius)) {
            throw Error("a head radius must be at least " + std::to_string(std::lround(kSmallestRadius)) +
                        " pixels, or 0 for the default");
        }
    }
    if (options.maxRadius != 0 && options.minRadius > options.maxRadius) {
        throw Error("the smallest head radius is over the largest");
    }
    if (options.threads < 0) {
        throw Error("the number of threads must not be negative");
    }
    return options;
}

} // namespace

struct Detector::State {
    Model model;
    Options options;
    tbb::task_arena arena;
    Buffer<std::uint8_t> grey{};
    Pyramid pyramid{};
};

Detector::Detector(Model model, const Options& options)
    : state_(new State{std::move(model), checked(options), arenaOf(options.threads)}) {}

Detector::Detector(Detector&&) noexcept = default;
Detector& Detector::operator=(Detector&&) noexcept = default;
Detector::~Detector() = default;

std::vector<Cat> Detector::detect(const GreyView& picture) {
    ImageView image{.width = picture.width, .height = picture.height};
    image.components[0] = {.data = picture.data, .rowStride = picture.stride};
    return detect(image);
}

std::vector<Cat> Detector::detect(const ImageView& picture) {
    const GreyView grey = toGrey(picture, state_->grey);
    if (grey.width == 0 || grey.height == 0) {
        return {};
    }
    const Options& options = state_->options;
    const RadiusRange radii{options.minRadius, options.maxRadius};
    state_->pyramid.build(grey);
    return state_->arena.execute([&] {
        return findCats(state_->model.hierarchy(), state_->pyramid, tilesFor(grey.width, grey.height, radii),
                        options.threshold);
    });
}

} // namespace fctf
