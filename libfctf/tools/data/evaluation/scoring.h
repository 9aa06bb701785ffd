#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "labels/labels.h"

namespace fctf {

/// When an alarm hits a cat: by the paper's Figure 13, by the text of its section 6.6, by the head alone, by
/// boxes that share half of their union, or by the middle of the alarm's box lying in the cat's.
enum class Criterion { Pose, PoseLoose, Head, Body, Presence };
inline constexpr std::array<std::string_view, 5> kCriterionNames{"pose", "pose-loose", "head", "body", "presence"};

inline bool isByBody(Criterion criterion) {
    return criterion == Criterion::Body || criterion == Criterion::Presence;
}

/// Whether the cat is there to be found. One that lacks the part that the criterion needs is taken as ignored.
inline bool counts(const Label& cat, Criterion criterion) {
    return !cat.ignore && (isByBody(criterion) ? cat.body.has_value() : cat.hasHead());
}

/// The criterion of that name, or for none `pose` if every cat has a head and otherwise `body`.
/// Throws an Error that gives the line of a cat that it cannot judge.
Criterion criterionFor(std::span<const LabelledPicture> pictures, std::string_view name);

struct Match {
    Cat alarm;
    /// None for a false alarm.
    std::optional<Label> cat;
};

/// Each alarm, best first, takes the nearest cat that it hits and that is still free. An alarm that takes
/// none but lies on an ignored label is left out.
std::vector<Match> matchAlarms(std::vector<Cat> alarms, std::span<const Label> cats, Criterion criterion);

struct ScoredPicture {
    std::vector<Label> cats;
    std::vector<Cat> alarms;
};

/// In false alarms a picture.
inline constexpr std::array kFalseAlarmRates{0.01, 0.03, 0.06, 0.12, 0.23, 0.5, 1.63};

/// What a threshold at one alarm's score gives.
struct CurvePoint {
    double score = 0;
    double recall = 0;
    double falseAlarms = 0;
};

struct MedianError {
    const char* part;
    double value;
    const char* unit;
};

/// Of the cats that were found.
struct Naming {
    /// Those whose label has a name.
    std::size_t cats = 0;
    std::size_t right = 0;
    std::size_t wrong = 0;
    /// The rest, and how many of them were given one.
    std::size_t strangers = 0;
    std::size_t strangersNamed = 0;
};

struct Evaluation {
    std::size_t pictures = 0;
    std::size_t cats = 0;
    std::array<double, kFalseAlarmRates.size()> recallAtRate{};
    /// With every alarm counted.
    double recall = 0;
    double falseAlarms = 0;
    /// Medians over the cats whose head was found, in head radii. A far belly is over 1.5 radii from its head.
    std::optional<double> headError{};
    std::optional<double> bellyError{};
    std::optional<double> farBellyError{};
    /// Likewise, in degrees.
    std::optional<double> tiltError{};
    /// By a body's criterion, in place of those: the median over the cats found, in the square root of the box's area.
    std::optional<double> bellyOfBodyError{};
    Naming names{};
    /// Best score first.
    std::vector<CurvePoint> curve{};

    /// Those that are known.
    [[nodiscard]] std::vector<MedianError> errors() const;
};

Evaluation evaluate(std::span<const ScoredPicture> pictures, Criterion criterion);

std::optional<double> medianOf(std::vector<double> values);

} // namespace fctf
