#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "labels/labels.h"

namespace fctf {

/// When an alarm hits a cat: by the paper's Figure 13, by the text of its section 6.6, or by the head alone.
enum class Criterion { Pose, PoseLoose, Head };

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
    /// Best score first.
    std::vector<CurvePoint> curve{};

    /// Those that are known.
    [[nodiscard]] std::vector<MedianError> errors() const;
};

Evaluation evaluate(std::span<const ScoredPicture> pictures, Criterion criterion);

std::optional<double> medianOf(std::vector<double> values);

} // namespace fctf
