#include "judges/decoys.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace fctf {

bool DecoyList::valid() const {
    return !descriptors.empty() && std::ssize(descriptors) <= kMaxDecoys &&
           std::ranges::all_of(descriptors, [](const Descriptor& decoy) { return isWithin(decoy, 0, kMaxResponse); });
}

bool Decoys::judge(const Query& query, Candidate& candidate) const {
    if (!candidate.pose.headSeen) {
        return true;
    }
    thread_local Neighbourhood outputs;
    outputs.compute(query.picture, candidate.pose.head, {});
    const std::vector<Codebook::Nearest> nearest = codebook_.nearestTo(outputs);
    double least = std::numeric_limits<double>::infinity();
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        const Descriptor own = outputs.descriptorAt(i);
        least = std::min<double>(least, nearest[i].excess + dot(own, own));
    }
    candidate.penalty = kFullPenalty * std::clamp((kDifferent - std::sqrt(least)) / (kDifferent - kSame), 0.0, 1.0);
    return true;
}

} // namespace fctf
