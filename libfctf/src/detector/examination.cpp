#include "examination.h"

#include <algorithm>

#include "geometry.h"
#include "grouping.h"
#include "parallel.h"

namespace fctf {
namespace {

// In log odds.
constexpr double kWorthASecondLook = -1.5;
constexpr double kSure = 3;

// The screen's corrections are rough, so only heads that it brings this close are surely one.
constexpr Tolerance kOneHeadScreened{.ratio = 1.3, .head = 0.4};

void accept(const Verdict& verdict, double Candidate::*score, Candidate& candidate) {
    candidate.head = verdict.head;
    candidate.tilt = verdict.tilt;
    candidate.latest = candidate.*score = verdict.score;
}

// A second look, at the mirror image of the corrected head, is better placed and errs in other ways.
bool passesNetwork(const Network& network, const Pyramid& pyramid, Candidate& candidate) {
    const Verdict first = network.judge(pyramid, candidate.head, false);
    Verdict verdict = first;
    if (first.score >= kWorthASecondLook) {
        verdict = network.judge(pyramid, first.head, true);
        verdict.score = (first.score + verdict.score) / 2;
        verdict.tilt = first.tilt && verdict.tilt ? std::optional((*first.tilt + *verdict.tilt) / 2) : std::nullopt;
    }
    accept(verdict, &Candidate::network, candidate);
    return first.score >= network.level().bound;
}

std::vector<Candidate> bestOfEachHead(std::vector<Candidate> candidates, const Tolerance& oneHead) {
    std::ranges::stable_sort(candidates, std::greater(), &Candidate::latest);
    return withoutRepeats(candidates, kHeadExtent,
                          [&](const Candidate& a, const Candidate& b) { return oneHead.heads(a.head, b.head); });
}

std::vector<Candidate> screened(const Network& screen, const Pyramid& pyramid, std::vector<Candidate> candidates) {
    for (Candidate& candidate : candidates) {
        accept(screen.judge(pyramid, candidate.head, false), &Candidate::screen, candidate);
    }
    std::erase_if(candidates, [&](const Candidate& candidate) { return candidate.screen < screen.level().bound; });
    return bestOfEachHead(std::move(candidates), kOneHeadScreened);
}

} // namespace

std::vector<Rivals> rivalsAmong(std::span<const HeadCluster> clusters) {
    std::vector<Candidate> candidates;
    for (const auto& [head, peak, support] : clusters) {
        candidates.push_back({.head = head, .peak = peak, .support = support, .latest = peak});
    }
    return grouped(candidates, kHeadExtent,
                   [](const Candidate& a, const Candidate& b) { return nested(a.head, b.head); });
}

std::vector<Candidate> judge(const Hierarchy& hierarchy, const Pyramid& pyramid, const Rivals& rivals,
                             const HeadFilter& wanted) {
    std::vector<Candidate> passed;
    for (Candidate candidate : hierarchy.screen ? screened(*hierarchy.screen, pyramid, rivals) : rivals) {
        const auto settles = [&](const Candidate& earlier) {
            return earlier.network - earlier.penalty >= kSure && nested(earlier.head, candidate.head);
        };
        if (std::ranges::any_of(passed, settles) ||
            (hierarchy.network && !passesNetwork(*hierarchy.network, pyramid, candidate))) {
            continue;
        }
        if (hierarchy.svm) {
            accept(hierarchy.svm->refine(pyramid, candidate.head), &Candidate::svm, candidate);
        }
        if (wanted(candidate.head)) {
            candidate.penalty = hierarchy.decoys.penaltyFor(pyramid, candidate.head);
            passed.push_back(candidate);
        }
    }
    return bestOfEachHead(std::move(passed), {});
}

std::vector<Candidate> examine(const Hierarchy& hierarchy, const Pyramid& pyramid,
                               std::span<const HeadCluster> clusters, const HeadFilter& wanted) {
    std::vector<Rivals> groups = rivalsAmong(clusters);
    parallelFor(groups.size(), [&](std::size_t i) { groups[i] = judge(hierarchy, pyramid, groups[i], wanted); });
    return bestOfEachHead(joined(std::move(groups)), {});
}

} // namespace fctf
