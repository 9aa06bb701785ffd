#include "zone.h"

#include <limits>

#include <fctf/error.h>

#include "geometry.h"

namespace fctf {
namespace {

Box boundsOf(const Mask& mask, const Box& frame) {
    constexpr double kFar = std::numeric_limits<double>::infinity();
    Box bounds{kFar, kFar, -kFar, -kFar};
    const double across = frame.right / mask.width;
    const double down = frame.bottom / mask.height;
    const std::uint8_t* pixel = mask.pixels.data();
    for (int y = 0; y < mask.height; ++y) {
        for (int x = 0; x < mask.width; ++x) {
            if (*pixel++ != 0) {
                bounds = unionOf(bounds, {x * across, y * down, (x + 1) * across, (y + 1) * down});
            }
        }
    }
    return bounds;
}

} // namespace

Box regionIn(const StreamOptions& options, int width, int height) {
    const Box frame = boxOfSize(width, height);
    const Box region = intersectionOf(frame, options.region.value_or(frame));
    if (region.right <= region.left || region.bottom <= region.top) {
        throw Error("the region lies outside the frame, which is " + std::to_string(width) + "x" +
                    std::to_string(height));
    }
    return region;
}

Zone::Zone(const StreamOptions& options, int width, int height)
    : frame_(boxOfSize(width, height)), region_(regionIn(options, width, height)),
      bounds_(options.mask ? intersectionOf(region_, boundsOf(*options.mask, frame_)) : region_), mask_(options.mask) {}

bool Zone::allows(const Point& point) const {
    // Rounding can put a head on the frame's edge a hair outside it.
    if (!contains(grown(bounds_, 1e-6), point)) {
        return false;
    }
    if (!mask_) {
        return true;
    }
    const auto index = [](double share, int size) {
        return std::clamp<std::ptrdiff_t>(static_cast<int>(share * size), 0, size - 1);
    };
    return mask_->pixels[index(point.y / frame_.bottom, mask_->height) * mask_->width +
                         index(point.x / frame_.right, mask_->width)] != 0;
}

} // namespace fctf
