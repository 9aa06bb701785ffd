#include <fctf/detector.h>

#include "cat_search.h"
#include "grey.h"
#include "head/search.h"
#include "options.h"
#include "parallel.h"

namespace fctf {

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
        const GreyView grey = toGrey(picture, state_->grey);
        const Options& options = state_->options;
        const RadiusRange radii = radiiFor(grey.width, grey.height, {options.minRadius, options.maxRadius});
        const Hierarchy& hierarchy = state_->model.hierarchy();
        Pyramid& pyramid = state_->pyramid;
        pyramid.build(grey, picture.limitedRange);
        return posesOf(
            hierarchy, pyramid,
            findHeads(hierarchy.head, pyramid, tilesFor(hierarchy.head.lattice, grey.width, grey.height, radii)),
            [&](const Circle& head) { return radii.holds(head.radius); }, options.threshold);
    });
}

} // namespace fctf
