#include "head/clusters.h"

#include <algorithm>
#include <cmath>

#include "ferns.h"
#include "geometry.h"
#include "grouping.h"

namespace fctf {
namespace {

// An alarm this many nats under the best counts 1/e as much.
constexpr double kWeightScale = 4;

// Alarms further out still belong to the head, but would only blur its place.
constexpr Tolerance kCore{.ratio = 1.4, .head = 0.5};

HeadCluster clusterOf(const std::vector<HeadAlarm>& bestFirst) {
    const HeadAlarm& best = bestFirst.front();
    Circle sum;
    double weight = 0;
    for (const auto& [head, score] : bestFirst) {
        if (kCore.heads(best.head, head)) {
            const double share = std::exp((score - best.score) / (kWeightScale * kScorePerNat));
            sum = {{sum.centre.x + share * head.centre.x, sum.centre.y + share * head.centre.y},
                   sum.radius + share * head.radius};
            weight += share;
        }
    }
    return {{{sum.centre.x / weight, sum.centre.y / weight}, sum.radius / weight},
            static_cast<double>(best.score) / kScorePerNat,
            std::log(weight)};
}

} // namespace

std::vector<HeadCluster> clusterHeads(std::vector<HeadAlarm> alarms) {
    std::ranges::stable_sort(alarms, std::greater(), &HeadAlarm::score);
    const auto groups = grouped(
        alarms, kHeadExtent, [](const HeadAlarm& a, const HeadAlarm& b) { return Tolerance().heads(a.head, b.head); });
    std::vector<HeadCluster> clusters(groups.size());
    std::ranges::transform(groups, clusters.begin(), clusterOf);
    return clusters;
}

} // namespace fctf
