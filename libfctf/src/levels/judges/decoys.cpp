#include "judges/decoys.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace fctf {

double Decoys::distanceTo(const Pyramid& pyramid, const Circle& head) const {
    double least = std::numeric_limits<double>::infinity();
    if (codebook_.empty()) {
        return least;
    }
    thread_local Neighbourhood outputs;
    outputs.compute(pyramid, head, {});
    const std::vector<Codebook::Nearest> nearest = codebook_.nearestTo(outputs);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        const Descriptor own = outputs.descriptorAt(i);
        least = std::min<double>(least, nearest[i].excess + dot(own, own));
    }
    return std::sqrt(least);
}

double Decoys::penaltyFor(const Pyramid& pyramid, const Circle& head) const {
    return kFullPenalty * std::clamp((kDifferent - distanceTo(pyramid, head)) / (kDifferent - kSame), 0.0, 1.0);
}

} // namespace fctf
