#include "belly/belly_level.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "geometry.h"
#include "pose_responses.h"

namespace fctf {
namespace {

Point inPicture(const Point& offset, const Circle& head) {
    return {head.centre.x + offset.x * head.radius, head.centre.y + offset.y * head.radius};
}

} // namespace

BellySearch::BellySearch(BellyLevel level) : level_(std::move(level)) {
    for (const Stage<PoseFeature>& stage : level_.cascade) {
        for (const Fern<PoseFeature>& fern : stage.ferns) {
            for (const PoseFeature& feature : fern.features) {
                placements_.add(feature, level_.envelope);
            }
        }
    }
}

bool BellyLevel::valid() const {
    constexpr std::ptrdiff_t kCellsAcross = kBodyCells * kBellyCellsPerRadius / kBodyCellsPerRadius;
    return maps <= MapKind::Binary && !envelope.empty() && std::ssize(envelope) <= kCellsAcross * kCellsAcross &&
           isSound(cascade, kMaxBellyFerns, 0);
}

std::string BellySearch::describe() const {
    const std::vector<PoseFeature> features = featuresOf(level_.cascade);
    return std::to_string(features.size()) + " features of " + nameOf(level_.maps) + " edges in " +
           std::to_string(level_.cascade.size()) + " stages; " + std::to_string(level_.envelope.size()) +
           " cells a head" + describeFeatures(features);
}

bool BellySearch::judge(const Query& query, Candidate& candidate) const {
    if (!candidate.hasBody()) {
        const Belly belly = find(query.picture, candidate.pose.head);
        candidate.pose.belly = belly.centre;
        candidate.evidence.add(kBellySection.tag, belly.evidence);
    }
    return true;
}

Belly BellySearch::find(const Pyramid& pyramid, const Circle& head) const {
    thread_local WindowMaps maps;
    maps.compute(pyramid, head, level_.maps);
    return summarise(score(pyramid, head, maps), head);
}

BellyScores BellySearch::start(const Pyramid& pyramid, const Circle& head) const {
    BellyScores alive;
    alive.cells.resize(level_.envelope.size());
    std::iota(alive.cells.begin(), alive.cells.end(), 0);
    const auto outside = [&](std::uint16_t cell) {
        const Point belly = inPicture(level_.envelope[cell].cell.offset(), head);
        return belly.x < 0 || belly.y < 0 || belly.x > pyramid.width() || belly.y > pyramid.height();
    };
    if (!std::ranges::all_of(alive.cells, outside)) {
        std::erase_if(alive.cells, outside);
    }
    for (const std::uint16_t cell : alive.cells) {
        alive.scores.push_back(level_.envelope[cell].prior);
    }
    return alive;
}

void BellySearch::advance(std::size_t stage, const WindowMaps& maps, BellyScores& alive) const {
    alive.add(level_.cascade[stage], [&](const PoseFeature& feature, int index, std::uint8_t* responses) {
        respond(maps, feature.kind, placements_[stage * kFernsPerStage * kFernTests + index], alive.cells, responses);
    });
    alive.dropUnder(std::ranges::max(alive.scores) + level_.cascade[stage].bound);
}

BellyScores BellySearch::score(const Pyramid& pyramid, const Circle& head, const WindowMaps& maps) const {
    BellyScores alive = start(pyramid, head);
    for (std::size_t stage = 0; stage < level_.cascade.size(); ++stage) {
        advance(stage, maps, alive);
    }
    return alive;
}

// The belly is the posterior's geometric median, by Weiszfeld's iteration: unlike the best cell it moves
// smoothly, and unlike the mean it does not settle between two likely places.
Belly BellySearch::summarise(const BellyScores& alive, const Circle& head) const {
    constexpr int kIterations = 8;
    constexpr double kSoftening = 0.5 / kBellyCellsPerRadius;
    const Posterior posterior = posteriorOf(alive);
    Point median;
    for (int iteration = 0; iteration < kIterations; ++iteration) {
        Point sum;
        double total = 0;
        for (std::size_t i = 0; i < alive.cells.size(); ++i) {
            const Point offset = level_.envelope[alive.cells[i]].cell.offset();
            const double weight = posterior.shares[i] / (iteration == 0 ? 1 : distance(offset, median) + kSoftening);
            sum = {sum.x + weight * offset.x, sum.y + weight * offset.y};
            total += weight;
        }
        median = {sum.x / total, sum.y / total};
    }
    return {inPicture(median, head), posterior.logOdds};
}

Posterior posteriorOf(const BellyScores& alive) {
    const double best = std::ranges::max(alive.scores);
    Posterior posterior;
    double total = 0;
    for (const int score : alive.scores) {
        total += posterior.shares.emplace_back(std::exp((score - best) / kScorePerNat));
    }
    for (double& share : posterior.shares) {
        share /= total;
    }
    posterior.logOdds = best / kScorePerNat + std::log(total);
    return posterior;
}

} // namespace fctf
