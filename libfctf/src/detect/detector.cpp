#include <fctf/detector.h>

#include "compute/parallel.h"
#include "detect/options.h"
#include "detect/search.h"
#include "image/grey.h"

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
    const GreyView grey = toGrey(picture, state_->grey);
    const Options& options = state_->options;
    const RadiusRange radii{options.minRadius, options.maxRadius};
    state_->pyramid.build(grey);
    return state_->arena.execute([&] {
        return findCats(state_->model.hierarchy(), state_->pyramid, tilesFor(grey.width, grey.height, radii),
                        options.threshold);
    });
}

} // namespace fctf
