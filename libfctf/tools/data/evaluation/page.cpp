#include "evaluation/page.h"

#include <opencv2/imgproc.hpp>

#include <fctf/draw.h>
#include <fctf/opencv.h>

#include "evaluation/html.h"
#include "parallel.h"
#include "pictures/pictures.h"

namespace fctf {
namespace {

constexpr std::size_t kShown = 24;

/// A labelled cat, with the score of the alarm that found it, or a false alarm.
struct Case {
    std::size_t picture = 0;
    Cat pose;
    bool hasBelly = true;
    /// Whether a head was found there, and only its belly was too far off.
    bool onlyTheBelly = false;
};

struct Cases {
    std::vector<Case> cats;
    std::vector<Case> falseAlarms;
};

Cases casesOf(std::span<const ScoredPicture> pictures, Criterion criterion) {
    Cases cases;
    for (std::size_t i = 0; i < pictures.size(); ++i) {
        std::vector<Match> matches = matchAlarms(pictures[i].alarms, pictures[i].cats, criterion);
        const std::vector<Match> byHead = matchAlarms(pictures[i].alarms, pictures[i].cats, Criterion::Head);
        for (const Label& cat : pictures[i].cats) {
            const auto match = std::ranges::find(matches, cat, &Match::cat);
            if (!cat.ignore) {
                cases.cats.push_back({i,
                                      {cat.head, cat.belly.value_or(cat.head.centre),
                                       match == matches.end() ? 0 : match->alarm.score, 0, cat.tilt},
                                      cat.belly.has_value(),
                                      match == matches.end() && std::ranges::count(byHead, cat, &Match::cat) > 0});
            }
        }
        for (const Match& match : matches) {
            if (!match.cat) {
                cases.falseAlarms.push_back({i, match.alarm});
            }
        }
    }
    const auto scoreOf = [](const Case& item) { return item.pose.score; };
    std::ranges::stable_sort(cases.cats, {}, scoreOf);
    std::ranges::stable_sort(cases.falseAlarms, std::greater(), scoreOf);
    return cases;
}

template <typename Measure>
std::string recallBy(const std::string& heading, const std::vector<double>& limits, std::span<const Case> cats,
                     double threshold, const Measure& measure) {
    std::vector<std::vector<std::string>> rows{{heading}, {"Cats"}, {"Found, %"}};
    for (std::size_t i = 0; i < limits.size(); ++i) {
        const bool last = i + 1 == limits.size();
        int all = 0;
        int found = 0;
        for (const Case& cat : cats) {
            if (const std::optional<double> value = measure(cat.pose);
                value && *value >= limits[i] && (last || *value < limits[i + 1])) {
                ++all;
                found += cat.pose.score >= threshold ? 1 : 0;
            }
        }
        rows[0].push_back(last ? cv::format("%g or more", limits[i])
                               : cv::format("%g to %g", limits[i], limits[i + 1]));
        rows[1].push_back(std::to_string(all));
        rows[2].push_back(all > 0 ? cv::format("%.1f", 100.0 * found / all) : "");
    }
    return html::table(rows);
}

cv::Mat closeUpOf(const cv::Mat& picture, const Case& item, const Colour& colour) {
    constexpr int kSide = 240;
    const auto& [centre, radius] = item.pose.head;
    const double scale = kSide / (5 * radius);
    cv::Mat source = picture;
    const double shrink = std::min(1.0, std::max(2 * scale, 2.0 / std::min(picture.cols, picture.rows)));
    cv::resize(picture, source, {}, shrink, shrink, cv::INTER_AREA);
    const auto moved = [&](const Point& point) {
        return Point{kSide / 2.0 + scale * (point.x - item.pose.head.centre.x),
                     0.42 * kSide + scale * (point.y - item.pose.head.centre.y)};
    };
    cv::Mat view;
    cv::warpAffine(source, view, cv::Matx23d(scale / shrink, 0, moved({}).x, 0, scale / shrink, moved({}).y),
                   {kSide, kSide}, cv::INTER_LINEAR, cv::BORDER_CONSTANT, cv::Scalar::all(235));
    const Cat cat{.head = {moved(centre), radius * scale}, .belly = moved(item.pose.belly), .tilt = item.pose.tilt};
    draw({&cat, 1}, canvasOf(view), {.colour = colour, .labels = false, .bellies = item.hasBelly});
    return view;
}

std::string gallery(std::span<const Case> cases, std::span<const std::filesystem::path> files, const Colour& colour) {
    std::vector<std::vector<char>> figures(std::min(cases.size(), kShown));
    parallelFor(figures.size(), [&](std::size_t i) {
        const std::filesystem::path& file = files[cases[i].picture];
        const double score = cases[i].pose.score;
        const std::string figure = html::figure(closeUpOf(readPicture(file, Colours::Bgr), cases[i], colour),
                                                (score > 0               ? cv::format("<b>score %.3f</b><br>", score)
                                                 : cases[i].onlyTheBelly ? "<b>belly misplaced</b><br>"
                                                                         : "<b>no alarm</b><br>") +
                                                    html::text(file.filename().string()));
        figures[i].assign(figure.begin(), figure.end());
    });
    const std::vector<char> all = joined(std::move(figures));
    return cases.empty() ? "<p>None.</p>\n" : std::string(all.begin(), all.end());
}

std::string summaryOf(const Evaluation& result) {
    std::vector<std::vector<std::string>> rates{{"False alarms a picture"}, {"Cats found, %"}};
    for (std::size_t i = 0; i < kFalseAlarmRates.size(); ++i) {
        rates[0].push_back(cv::format("%g", kFalseAlarmRates[i]));
        rates[1].push_back(cv::format("%.1f", 100 * result.recallAtRate[i]));
    }
    std::vector<std::vector<std::string>> errors;
    for (const MedianError& error : result.errors()) {
        std::string name = cv::format("Median %s error", error.part);
        std::ranges::replace(name, '_', ' ');
        errors.push_back({name, cv::format("%.3g %s", error.value, error.unit)});
    }
    return html::table(rates) + html::table(errors);
}

} // namespace

std::string reportPage(const PageHeading& heading, std::span<const ScoredPicture> pictures,
                       std::span<const std::filesystem::path> files, Criterion criterion) {
    const Evaluation result = evaluate(pictures, criterion);
    const Cases cases = casesOf(pictures, criterion);
    CurvePoint usual;
    for (const CurvePoint& point : result.curve) {
        usual = point.score >= heading.threshold ? point : usual;
    }
    const std::span misses(cases.cats.begin(), std::ranges::partition_point(cases.cats, [&](const Case& cat) {
                               return cat.pose.score < heading.threshold;
                           }));
    return html::document(
        "fctf evaluation",
        "<p>" + html::text(heading.model) + " on " + html::text(heading.labels) +
            cv::format(": %zu pictures with %zu cats, by the criterion %s. At a threshold of %g, the dot on the curve, "
                       "it finds <b>%.1f%%</b> of the cats and raises <b>%.3f</b> false alarms a picture.</p>\n",
                       result.pictures, result.cats, heading.criterion.c_str(), heading.threshold, 100 * usual.recall,
                       usual.falseAlarms) +
            html::plot(result.curve, usual) + summaryOf(result) + "<h2>Recall at that threshold</h2>\n" +
            recallBy("Head radius, pixels", {0, 16, 24, 40, 64, 100, 160}, cases.cats, heading.threshold,
                     [](const Cat& cat) { return cat.head.radius; }) +
            recallBy("Tilt either way, degrees", {0, 5, 10, 20, 30, 45, 90}, cases.cats, heading.threshold,
                     [](const Cat& cat) { return cat.tilt ? std::optional(std::abs(*cat.tilt)) : std::nullopt; }) +
            "<h2>Worst misses</h2>\n<p>The labels of the cats that scored lowest.</p>\n" +
            gallery(misses, files, {0, 255, 64}) +
            "<h2>Worst false alarms</h2>\n<p>The highest scores that hit no label. Some may be cats with a misplaced "
            "belly, or that nobody labelled.</p>\n" +
            gallery(cases.falseAlarms, files, {255, 48, 48}));
}

} // namespace fctf
