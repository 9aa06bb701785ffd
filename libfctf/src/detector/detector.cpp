#include <fctf/detector.h>

#include <cmath>

#include "cat_search.h"
#include "grey.h"
#include "options.h"
#include "parallel.h"

namespace fctf {

void checkOptions(const Options& options) {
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
}

struct Detector::State {
    Model model;
    Options options;
    tbb::task_arena arena;
    Buffer<std::uint8_t> grey{};
    Pyramid pyramid{};
};

Detector::Detector(Model model, const Options& options) {
    checkOptions(options);
    state_ = std::make_unique<State>(State{std::move(model), options, arenaOf(options.threads)});
}

Detector::Detector(Detector&&) noexcept = default;
Detector& Detector::operator=(Detector&&) noexcept = default;
Detector::~Detector() = default;

std::vector<Cat> Detector::detect(const GreyView& picture) {
    return detect(imageOf(picture));
}

std::vector<Cat> Detector::detect(const ImageView& picture) {
    return state_->arena.execute([&] {
        const Options& options = state_->options;
        state_->pyramid.build(toGrey(picture, state_->grey), picture.limitedRange);
        const Hierarchy& hierarchy = state_->model.hierarchy();
        const Query query{state_->pyramid, {options.minRadius, options.maxRadius}};
        return named(findCats(hierarchy, query, options.threshold), hierarchy, state_->pyramid);
    });
}

} // namespace fctf
