#include "evaluation/scoring.h"

#include <algorithm>
#include <iterator>
#include <tuple>

#include "geometry.h"

namespace fctf {
namespace {

bool hits(const Cat& alarm, const Label& cat, Criterion criterion) {
    Tolerance tolerance = criterion == Criterion::PoseLoose ? Tolerance{.head = 2, .belly = 4} : Tolerance();
    if (cat.ignore) {
        tolerance.ratio = 2;
    }
    if (!tolerance.heads(alarm.head, cat.head)) {
        return false;
    }
    return cat.ignore || criterion == Criterion::Head || !cat.belly || tolerance.bellies(alarm, {cat.head, *cat.belly});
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
void measureErrors(std::span<const ScoredPicture> pictures, Evaluation& evaluation) {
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

double ratio(std::size_t count, std::size_t total) {
    return static_cast<double>(count) / static_cast<double>(std::max<std::size_t>(total, 1));
}

} // namespace

std::vector<Match> matchAlarms(std::vector<Cat> alarms, std::span<const Label> cats, Criterion criterion) {
    std::ranges::stable_sort(alarms, {}, [](const Cat& alarm) {
        return std::tuple(-alarm.score, alarm.head.centre.x, alarm.head.centre.y);
    });
    std::vector<Label> free(cats.begin(), cats.end());
    std::vector<Match> matches;
    for (const Cat& alarm : alarms) {
        // Cats that it hits come first, then ignored labels that it hits.
        const auto best = std::ranges::min_element(free, {}, [&](const Label& cat) {
            return std::tuple(!hits(alarm, cat, criterion), cat.ignore, distance(alarm.head.centre, cat.head.centre));
        });
        if (best == free.end() || !hits(alarm, *best, criterion)) {
            matches.push_back({alarm, std::nullopt});
        } else if (!best->ignore) {
            matches.push_back({alarm, *best});
            free.erase(best);
        }
    }
    return matches;
}

Evaluation evaluate(std::span<const ScoredPicture> pictures, Criterion criterion) {
    Evaluation evaluation{.pictures = pictures.size()};
    for (const ScoredPicture& picture : pictures) {
        evaluation.cats += std::ranges::count(picture.cats, false, &Label::ignore);
    }
    std::size_t found = 0;
    std::size_t wrong = 0;
    for (const Match& match : allMatches(pictures, criterion)) {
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
    measureErrors(pictures, evaluation);
    return evaluation;
}

std::vector<MedianError> Evaluation::errors() const {
    std::vector<MedianError> known;
    for (const auto& [part, error] :
         {std::pair{"head", &headError}, {"belly", &bellyError}, {"far_belly", &farBellyError}, {"tilt", &tiltError}}) {
        if (*error) {
            known.push_back({part, **error, error == &tiltError ? "degrees" : "head radii"});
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
