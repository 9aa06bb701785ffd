#include "evaluation/scoring.h"

#include <algorithm>
#include <iterator>
#include <tuple>

#include <fctf/error.h>

#include "geometry.h"

namespace fctf {
namespace {

bool hits(const Cat& alarm, const Label& cat, Criterion criterion) {
    const bool lenient = !counts(cat, criterion);
    if (cat.body && (isByBody(criterion) || !cat.hasHead())) {
        return lenient || criterion == Criterion::Presence ? contains(*cat.body, centreOf(boxAround(alarm)))
                                                           : overlapOf(*cat.body, boxAround(alarm)) >= 0.5;
    }
    Tolerance tolerance = criterion == Criterion::PoseLoose ? Tolerance{.head = 2, .belly = 4} : Tolerance();
    if (lenient) {
        tolerance.ratio = 2;
    }
    return tolerance.heads(alarm.head, cat.head) &&
           (lenient || criterion == Criterion::Head || !cat.belly || tolerance.bellies(alarm, {cat.head, *cat.belly}));
}

double gapBetween(const Cat& alarm, const Label& cat, Criterion criterion) {
    return isByBody(criterion) && cat.body ? distance(centreOf(boxAround(alarm)), centreOf(*cat.body))
                                           : distance(alarm.head.centre, cat.head.centre);
}

// Among equal scores the false alarms come first, so that a tie flatters nobody.
std::vector<Match> allMatches(std::span<const ScoredPicture> pictures, Criterion criterion) {
    std::vector<Match> matches;
    for (const ScoredPicture& picture : pictures) {
        std::ranges::move(matchAlarms(picture.alarms, picture.cats, criterion), std::back_inserter(matches));
    }
    std::ranges::stable_sort(matches, {},
                             [](const Match& match) { return std::tuple(-match.alarm.score, match.cat.has_value()); });
    return matches;
}

// Matched on the head alone, so that a badly placed belly counts in the error.
void measureHeads(std::span<const ScoredPicture> pictures, Evaluation& evaluation) {
    std::vector<double> heads;
    std::vector<double> bellies;
    std::vector<double> farBellies;
    std::vector<double> tilts;
    for (const auto& [alarm, cat] : allMatches(pictures, Criterion::Head)) {
        if (!cat) {
            continue;
        }
        heads.push_back(distance(alarm.head.centre, cat->head.centre) / cat->head.radius);
        if (cat->tilt && alarm.tilt) {
            tilts.push_back(std::abs(wrappedDegrees(*alarm.tilt - *cat->tilt)));
        }
        if (cat->belly) {
            bellies.push_back(distance(alarm.belly, *cat->belly) / cat->head.radius);
            if (distance(cat->head.centre, *cat->belly) > 1.5 * cat->head.radius) {
                farBellies.push_back(bellies.back());
            }
        }
    }
    evaluation.headError = medianOf(heads);
    evaluation.bellyError = medianOf(bellies);
    evaluation.farBellyError = medianOf(farBellies);
    evaluation.tiltError = medianOf(tilts);
}

std::optional<double> bellyOfBodyError(std::span<const Match> matches) {
    std::vector<double> errors;
    for (const auto& [alarm, cat] : matches) {
        if (cat && cat->belly && cat->body) {
            errors.push_back(distance(alarm.belly, *cat->belly) / sizeOf(*cat->body));
        }
    }
    return medianOf(errors);
}

Naming namingOf(std::span<const Match> matches) {
    Naming naming;
    for (const auto& [alarm, cat] : matches) {
        if (cat && cat->name.empty()) {
            ++naming.strangers;
            naming.strangersNamed += alarm.name.empty() ? 0 : 1;
        } else if (cat) {
            ++naming.cats;
            (alarm.name == cat->name ? naming.right : naming.wrong) += alarm.name.empty() ? 0 : 1;
        }
    }
    return naming;
}

// Says where the first cat is that lacks what the criterion needs; empty if none does.
std::string firstUnfit(std::span<const LabelledPicture> pictures, Criterion criterion) {
    for (const LabelledPicture& picture : pictures) {
        for (std::size_t i = 0; i < picture.cats.size(); ++i) {
            if (!picture.cats[i].ignore && !counts(picture.cats[i], criterion)) {
                return (i + 1 < picture.lines.size() ? "the cat on line " + std::to_string(picture.lines[i + 1])
                                                     : "a cat in " + picture.file.string()) +
                       (isByBody(criterion) ? " has no body" : " has no head");
            }
        }
    }
    return {};
}

double ratio(std::size_t count, std::size_t total) {
    return static_cast<double>(count) / static_cast<double>(std::max<std::size_t>(total, 1));
}

} // namespace

Criterion criterionFor(std::span<const LabelledPicture> pictures, std::string_view name) {
    const std::string headless = firstUnfit(pictures, Criterion::Pose);
    const std::string bodiless = firstUnfit(pictures, Criterion::Body);
    if (!headless.empty() && !bodiless.empty()) {
        throw Error(headless + " and " + bodiless + "; every cat needs a head, or every cat a body, to be measured");
    }
    if (name.empty()) {
        return headless.empty() ? Criterion::Pose : Criterion::Body;
    }
    const auto criterion = static_cast<Criterion>(std::ranges::find(kCriterionNames, name) - kCriterionNames.begin());
    if (const std::string& unfit = isByBody(criterion) ? bodiless : headless; !unfit.empty()) {
        throw Error(unfit + ", which the criterion " + std::string(name) + " needs; these labels serve " +
                    (isByBody(criterion) ? "pose, pose-loose and head" : "body and presence"));
    }
    return criterion;
}

std::vector<Match> matchAlarms(std::vector<Cat> alarms, std::span<const Label> cats, Criterion criterion) {
    std::ranges::stable_sort(alarms, {}, [](const Cat& alarm) {
        return std::tuple(-alarm.score, alarm.head.centre.x, alarm.head.centre.y);
    });
    std::vector<Label> free(cats.begin(), cats.end());
    std::vector<Match> matches;
    for (const Cat& alarm : alarms) {
        // Cats that it hits come first, then ignored labels that it hits.
        const auto best = std::ranges::min_element(free, {}, [&](const Label& cat) {
            return std::tuple(!hits(alarm, cat, criterion), !counts(cat, criterion), gapBetween(alarm, cat, criterion));
        });
        if (best == free.end() || !hits(alarm, *best, criterion)) {
            matches.push_back({alarm, std::nullopt});
        } else if (counts(*best, criterion)) {
            matches.push_back({alarm, *best});
            free.erase(best);
        }
    }
    return matches;
}

Evaluation evaluate(std::span<const ScoredPicture> pictures, Criterion criterion) {
    Evaluation evaluation{.pictures = pictures.size()};
    for (const ScoredPicture& picture : pictures) {
        evaluation.cats +=
            std::ranges::count_if(picture.cats, [&](const Label& cat) { return counts(cat, criterion); });
    }
    std::size_t found = 0;
    std::size_t wrong = 0;
    const std::vector<Match> matches = allMatches(pictures, criterion);
    for (const Match& match : matches) {
        ++(match.cat ? found : wrong);
        evaluation.curve.push_back({match.alarm.score, ratio(found, evaluation.cats), ratio(wrong, pictures.size())});
        for (std::size_t i = 0; i < kFalseAlarmRates.size(); ++i) {
            if (static_cast<double>(wrong) <= kFalseAlarmRates[i] * static_cast<double>(pictures.size())) {
                evaluation.recallAtRate[i] = ratio(found, evaluation.cats);
            }
        }
    }
    evaluation.recall = ratio(found, evaluation.cats);
    evaluation.falseAlarms = ratio(wrong, pictures.size());
    evaluation.names = namingOf(matches);
    if (isByBody(criterion)) {
        evaluation.bellyOfBodyError = bellyOfBodyError(matches);
    } else {
        measureHeads(pictures, evaluation);
    }
    return evaluation;
}

std::vector<MedianError> Evaluation::errors() const {
    std::vector<MedianError> known;
    for (const auto& [part, error, unit] : {std::tuple{"head", headError, "head radii"},
                                            {"belly", bellyError, "head radii"},
                                            {"far_belly", farBellyError, "head radii"},
                                            {"tilt", tiltError, "degrees"},
                                            {"belly_of_body", bellyOfBodyError, "body sizes"}}) {
        if (error) {
            known.push_back({part, *error, unit});
        }
    }
    return known;
}

std::optional<double> medianOf(std::vector<double> values) {
    if (values.empty()) {
        return std::nullopt;
    }
    std::ranges::sort(values);
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

} // namespace fctf
