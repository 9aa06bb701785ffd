#include "head/head_level.h"

#include <algorithm>
#include <cmath>

#include "grouping.h"
#include "head/scan.h"
#include "parallel.h"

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

// A head that was there a moment ago is let through every stage with this much to spare.
constexpr int kSlackWhenExpected = kScorePerNat;

// A body's guess at the radius of its head is nearly always within this factor.
constexpr double kGuessedRadiusRatio = 1.6;

std::vector<Circle> guessesOf(const Proposals& earlier) {
    std::vector<Circle> heads = earlier.hints;
    for (const Candidate& body : earlier.candidates) {
        heads.push_back(body.pose.head);
    }
    return heads;
}

std::vector<HeadArea> areasOf(const Query& query, const Proposals& earlier) {
    std::vector<HeadArea> areas;
    areas.reserve(query.boxes.size() + earlier.candidates.size());
    for (const Box& box : query.boxes) {
        areas.push_back({box, query.bounds, {.largest = earlier.coveredFrom}});
    }
    for (const auto& [centre, radius] : guessesOf(earlier)) {
        const Box box = boxAround(centre, radius / 4);
        areas.push_back({box, box, {radius / kGuessedRadiusRatio, radius * kGuessedRadiusRatio}});
    }
    return areas;
}

Candidate candidateOf(const HeadCluster& cluster) {
    Candidate candidate{{.head = cluster.head, .belly = cluster.head.centre, .score = cluster.peak}};
    candidate.evidence.add(kHeadSection.tag, 1);
    candidate.evidence.add("peak", cluster.peak);
    candidate.evidence.add("support", cluster.support);
    return candidate;
}

} // namespace

bool HeadLevel::valid() const {
    constexpr int kHighestBound = std::numeric_limits<std::int16_t>::max();
    return lattice.valid() && !empty() && isSound(cascade, kMaxHeadFerns, kHighestBound) &&
           isSound(windows, kMaxHeadFerns, kHighestBound);
}

std::vector<HeadCluster> clusterHeads(std::vector<HeadAlarm> alarms) {
    std::ranges::stable_sort(alarms, std::greater(), &HeadAlarm::score);
    const auto groups = grouped(
        alarms, kHeadExtent, [](const HeadAlarm& a, const HeadAlarm& b) { return Tolerance().heads(a.head, b.head); });
    std::vector<HeadCluster> clusters(groups.size());
    std::ranges::transform(groups, clusters.begin(), clusterOf);
    return clusters;
}

std::vector<HeadCluster> findHeads(const HeadLevel& level, const Pyramid& pyramid, std::span<const Tile> tiles,
                                   int slack) {
    std::vector<std::vector<HeadAlarm>> alarms(tiles.size());
    parallelFor(tiles.size(), [&](std::size_t i) {
        thread_local TileMaps maps;
        const Tile& tile = tiles[i];
        maps.compute(pyramid, tile);
        for (const HeadCell& cell : maps.scan(level, slack)) {
            alarms[i].push_back({tile.headAt(cell.column, cell.row), cell.score});
        }
    });
    return clusterHeads(joined(std::move(alarms)));
}

std::string HeadEntry::describe() const {
    const std::vector<PoseFeature> windows = featuresOf(level_.windows);
    return std::to_string(featuresOf(level_.cascade).size() + windows.size()) + " features of " +
           nameOf(level_.lattice.maps) + " edges in " + std::to_string(level_.cascade.size() + level_.windows.size()) +
           " stages; radius " + std::to_string(level_.lattice.headPixels) + " pixels, " +
           std::to_string(level_.lattice.scalesPerOctave) + " scales an octave" + describeFeatures(windows);
}

std::vector<HeadCluster> HeadEntry::headsNear(const Pyramid& picture, const Circle& head) const {
    std::vector<HeadCluster> heads =
        findHeads(level_, picture, fineTilesAround(level_.lattice, head), kSlackWhenExpected);
    heads.resize(std::min<std::size_t>(heads.size(), 2));
    for (HeadCluster& cluster : heads) {
        cluster.support = std::max(0.0, cluster.support - std::log(kFineScalesPerScale));
    }
    return heads;
}

Proposals HeadEntry::propose(const Query& query, const Proposals& earlier) const {
    const Pyramid& picture = query.picture;
    const RadiusRange radii = radiiIn(query.region, query.radii);
    std::vector<HeadCluster> clusters;
    if (!query.expected) {
        clusters = findHeads(level_, picture,
                             tilesAt(level_.lattice, picture.width(), picture.height(), radii, areasOf(query, earlier)),
                             query.slack * kScorePerNat);
    } else if (query.missed || earlier.candidates.empty()) {
        clusters = headsNear(picture, query.expected->head);
    }
    Proposals heads;
    std::ranges::transform(clusters, std::back_inserter(heads.candidates), candidateOf);
    // The judges know heads in poses that the ferns reject.
    const auto guess = [&](const Circle& head) {
        const double peak = static_cast<double>(level_.lastBound() - kSlackWhenExpected) / kScorePerNat;
        heads.candidates.emplace_back(candidateOf({head, peak})).needsProof = true;
    };
    if (query.expected && query.expected->headSeen) {
        guess(query.expected->head);
    }
    std::ranges::for_each(guessesOf(earlier), guess);
    return heads;
}

} // namespace fctf
