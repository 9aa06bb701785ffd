#include "network_samples.h"

#include <algorithm>

#include "calibration.h"
#include "patch_network.h"
#include "views/views.h"

namespace fctf {
namespace {

constexpr double kPoseWeight = 0.2;
constexpr double kHuberWidth = 0.1;

} // namespace

NetworkOutputs Lesson::derivatives(const NetworkOutputs& outputs) const {
    NetworkOutputs derivatives{isCat ? -error(outputs) : error(outputs)};
    for (int i = kShiftX; isCat && i < (hasTilt ? kNetworkOutputs : kTilt); ++i) {
        derivatives[i] = kPoseWeight * std::clamp((outputs[i] - target[i]) / kHuberWidth, -1.0, 1.0);
    }
    return derivatives;
}

// Never quite 0, or the derivatives that follow from it would be slow denormal numbers.
double Lesson::error(const NetworkOutputs& outputs) const {
    return sigmoid(std::max(isCat ? -outputs[kLogOdds] : outputs[kLogOdds], -15.0));
}

Lesson drawLesson(const Subject& subject, bool isCat, double tilt, int side, Random& random, std::int16_t* patch) {
    const View view = viewOfHead(subject, {.tilt = tilt, .largestRadius = 32, .hidden = 0.2}, random);
    const auto& [centre, radius] = view.subject.head;
    // The first look at a head is rough, and the second is nearly right.
    const double spread = random.chance(0.5) ? 0.16 : 0.07;
    const Circle shown{{centre.x + random.normal(spread * radius), centre.y + random.normal(spread * radius)},
                       radius * std::exp(random.normal(spread))};
    const double stretch = std::exp(random.normal(0.06));
    const Grid grid{patchGrid({shown.centre, shown.radius * stretch}, side).x,
                    patchGrid({shown.centre, shown.radius / stretch}, side).y};
    thread_local Pyramid pyramid;
    pyramid.build(view.scene.view());
    readPatch(pyramid, grid, side, false, patch);
    return {{0, (centre.x - shown.centre.x) / (shown.radius * stretch),
             (centre.y - shown.centre.y) / (shown.radius / stretch), std::log(radius / shown.radius),
             view.subject.tilt.value_or(0) / kTiltUnit},
            isCat,
            view.subject.tilt.has_value()};
}

} // namespace fctf
