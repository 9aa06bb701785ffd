#include "head/clusters.h"

#include <algorithm>
#include <cmath>

#include "ferns/cascade.h"
#include "geometry/closeness.h"

namespace fctf {
namespace {

// An alarm this many nats under the best counts 1/e as much.
constexpr double kWeightScale = 4;

// Alarms further out still belong to the head, but would only blur its place.
constexpr Tolerance kCore{.ratio = 1.4, .head = 0.5};

struct Sums {
    HeadAlarm best;
    Circle weighted;
    double weight = 0;

    void add(const HeadAlarm& alarm) {
        const double share = std::exp((alarm.score - best.score) / (kWeightScale * kScorePerNat));
        weighted.centre.x += share * alarm.head.centre.x;
        weighted.centre.y += share * alarm.head.centre.y;
        weighted.radius += share * alarm.head.radius;
        weight += share;
    }
};

} // namespace

std::vector<HeadCluster> clusterHeads(std::vector<HeadAlarm> alarms) {
    std::ranges::stable_sort(alarms, std::greater(), &HeadAlarm::score);
    std::vector<Sums> groups;
    for (const HeadAlarm& alarm : alarms) {
        const auto group = std::ranges::find_if(
            groups, [&](const Sums& sums) { return Tolerance().heads(sums.best.head, alarm.head); });
        if (group == groups.end()) {
            groups.push_back({alarm, alarm.head, 1});
        } else if (kCore.heads(group->best.head, alarm.head)) {
            group->add(alarm);
        }
    }
    std::vector<HeadCluster> clusters;
    clusters.reserve(groups.size());
    for (const auto& [best, sum, weight] : groups) {
        clusters.push_back({{{sum.centre.x / weight, sum.centre.y / weight}, sum.radius / weight},
                            static_cast<double>(best.score) / kScorePerNat,
                            std::log(weight)});
    }
    return clusters;
}

} // namespace fctf
