#include "cat_search.h"

#include "grouping.h"
#include "head/tiles.h"
#include "parallel.h"
#include "sigmoid.h"
#include "suppression.h"

namespace fctf {
namespace {

using Candidates = std::vector<Candidate>;

// A screen's corrections are rough, so only heads that it brings this close are surely one.
constexpr Tolerance kOneHeadScreened{.ratio = 1.3, .head = 0.4};

Box extentOf(const Candidate& candidate) {
    return kHeadExtent(candidate.pose);
}

bool bothSeen(const Candidate& a, const Candidate& b) {
    return a.pose.headSeen && b.pose.headSeen;
}

Candidates bestOfEachHead(Candidates candidates, const Tolerance& oneHead) {
    std::ranges::stable_sort(candidates, std::greater(), [](const Candidate& one) { return one.pose.score; });
    return withoutRepeats(candidates, extentOf, [&](const Candidate& a, const Candidate& b) {
        return bothSeen(a, b) && oneHead.heads(a.pose.head, b.pose.head);
    });
}

class Search {
public:
    Search(const Hierarchy& hierarchy, const Query& query)
        : hierarchy_(hierarchy), query_(query), whole_(boxOfSize(query.picture.width(), query.picture.height())),
          searched_(radiiIn(query.region, query.radii)) {
        // A body shows where a head is, even one that is larger than the region.
        searched_.largest = radiiIn(whole_, query.radii).largest;
    }

    /// Each group of proposals that lie on each other is the work of one thread.
    [[nodiscard]] Candidates examine(const Candidates& proposals) const {
        std::vector<Candidates> groups = grouped(proposals, extentOf, [](const Candidate& a, const Candidate& b) {
            return bothSeen(a, b) && nested(a.pose.head, b.pose.head);
        });
        parallelFor(groups.size(), [&](std::size_t i) { groups[i] = examineInTurn(screened(std::move(groups[i]))); });
        return joined(std::move(groups));
    }

    /// False if it is rejected, or cannot reach the threshold.
    bool complete(Candidate& candidate, double threshold) const {
        return std::ranges::all_of(hierarchy_.judges, [&](const Judge* judge) {
            const Judge::Turn turn = judge->turn();
            if (turn < Judge::Turn::Completing) {
                return true;
            }
            if (sigmoid(hierarchy_.calibration.bestCase(candidate)) < threshold) {
                return false;
            }
            if (turn == Judge::Turn::Recognising && candidate.looks.empty()) {
                candidate.looks = hierarchy_.describer->looksOf(query_.picture, boxAround(candidate.pose));
                candidate.sceneLooks = [this] { return hierarchy_.describer->looksOf(query_.picture, whole_); };
            }
            return judge->judge(query_, candidate);
        });
    }

private:
    bool passes(Judge::Turn turn, Candidate& candidate) const {
        return std::ranges::all_of(hierarchy_.judges, [&](const Judge* judge) {
            return judge->turn() != turn || judge->judge(query_, candidate);
        });
    }

    [[nodiscard]] Candidates screened(Candidates group) const {
        if (!hierarchy_.hasJudgeFor(Judge::Turn::Screening)) {
            return group;
        }
        Candidates passed;
        for (Candidate& candidate : group) {
            if (passes(Judge::Turn::Screening, candidate)) {
                passed.push_back(std::move(candidate));
            }
        }
        return bestOfEachHead(std::move(passed), kOneHeadScreened);
    }

    [[nodiscard]] Candidates examineInTurn(Candidates group) const {
        Candidates passed;
        for (Candidate& candidate : group) {
            const auto settles = [&](const Candidate& earlier) {
                return earlier.certainty - earlier.penalty >= kSure && nested(earlier.pose.head, candidate.pose.head);
            };
            // A body may be of a cat whose head is too small for the default search of heads.
            if (std::ranges::none_of(passed, settles) && passes(Judge::Turn::Examining, candidate) &&
                !candidate.needsProof &&
                (candidate.hasBody() ? query_.radii : searched_).holds(candidate.pose.head.radius)) {
                passed.push_back(std::move(candidate));
            }
        }
        return bestOfEachHead(std::move(passed), {});
    }

    const Hierarchy& hierarchy_;
    const Query& query_;
    Box whole_;
    RadiusRange searched_;
};

// How unlike the head that the body expects, in its radii, less the body's own log odds; none if it cannot be that
// body's.
std::optional<double> misfitOf(const Candidate& body, const Candidate& found) {
    const Circle& guess = body.pose.head;
    const Circle& head = found.pose.head;
    const double ratio = radiusRatio(guess, head);
    const bool fits = found.certainty >= kSure
                          ? ratio < 2.2 && contains(grown(body.pose.body, head.radius / 4), head.centre)
                          : Tolerance().heads(guess, head);
    if (!fits) {
        return std::nullopt;
    }
    return distance(guess.centre, head.centre) / meanRadius(guess, head) + (ratio - 1) - body.pose.score;
}

// Each head, best first, completes the body that it fits best. Whatever fits none stays a candidate by itself.
void join(Candidates& known, Candidates found) {
    std::vector<bool> headless(known.size(), true);
    if (!known.empty()) {
        found = bestOfEachHead(std::move(found), {});
    }
    for (Candidate& head : found) {
        std::optional<std::pair<double, std::size_t>> best;
        for (std::size_t i = 0; i < headless.size() && !head.hasBody(); ++i) {
            if (const std::optional<double> misfit = headless[i] ? misfitOf(known[i], head) : std::nullopt) {
                best = std::min(best.value_or(std::pair(*misfit, i)), std::pair(*misfit, i));
            }
        }
        if (!best) {
            known.push_back(std::move(head));
            continue;
        }
        headless[best->second] = false;
        Candidate* owner = &known[best->second];
        // A head in doubt is still better placed than the body's guess.
        owner->pose.head = head.pose.head;
        owner->pose.headSeen = head.certainty >= 0;
        owner->pose.tilt = owner->pose.headSeen ? head.pose.tilt : std::nullopt;
        owner->evidence.add(head.evidence);
        owner->certainty = head.certainty;
    }
}

} // namespace

std::vector<Candidate> findCandidates(const Hierarchy& hierarchy, const Query& query, double threshold) {
    const Search search(hierarchy, query);
    Proposals known;
    for (const Entry* entry : hierarchy.entries) {
        const Proposals proposals = entry->propose(query, known);
        join(known.candidates, search.examine(proposals.candidates));
        known.hints.insert(known.hints.end(), proposals.hints.begin(), proposals.hints.end());
        known.coveredFrom = std::min(known.coveredFrom, proposals.coveredFrom);
    }
    std::vector<Candidates> completed(known.candidates.size());
    parallelFor(completed.size(), [&](std::size_t i) {
        Candidate& candidate = known.candidates[i];
        if (search.complete(candidate, threshold)) {
            completed[i].push_back(std::move(candidate));
        }
    });
    return joined(std::move(completed));
}

Cat catOf(const Candidate& candidate, const Calibration& calibration, int width, int height) {
    Cat cat = candidate.pose;
    cat.score = sigmoid(calibration.logOdds(candidate));
    cat.body = intersectionOf(boxAround(cat), boxOfSize(width, height));
    return cat;
}

std::vector<Cat> findCats(const Hierarchy& hierarchy, const Query& query, double threshold, const CatFilter& wanted) {
    std::vector<Cat> cats;
    for (const Candidate& candidate : findCandidates(hierarchy, query, threshold)) {
        const Cat cat = catOf(candidate, hierarchy.calibration, query.picture.width(), query.picture.height());
        if (cat.score >= threshold && (!wanted || wanted(cat))) {
            cats.push_back(cat);
        }
    }
    return suppress(std::move(cats));
}

std::vector<Cat> named(std::vector<Cat> cats, const Hierarchy& hierarchy, const Pyramid& picture) {
    parallelFor(hierarchy.namer != nullptr ? cats.size() : 0, [&](std::size_t i) {
        cats[i].name = hierarchy.namer->nameOf(hierarchy.describer->looksOf(picture, cats[i].body));
    });
    return cats;
}

} // namespace fctf
