#include "evaluation/page.h"

#include <numeric>

#include <glib.h>
#include <opencv2/imgproc.hpp>

#include "geometry.h"
#include "labels/fit.h"
#include "parallel.h"
#include "pictures/jpeg.h"

namespace fctf {
namespace {

constexpr std::size_t kShown = 24;

constexpr std::string_view kStyle = R"(
body { font: 16px/1.45 system-ui, sans-serif; color: #1c1c1c; background: #fff;
       max-width: 66rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.2rem }
table { border-collapse: collapse; margin: 1rem 0; display: block; overflow-x: auto }
th, td { padding: .25rem .7rem; text-align: right; border-bottom: 1px solid #ddd; white-space: nowrap }
th { text-align: left; font-weight: 600 }
svg { width: 100%; max-width: 44rem; font-size: 13px }
p, figcaption { overflow-wrap: anywhere }
figure { display: inline-block; vertical-align: top; width: 160px; margin: 0 12px 14px 0; font-size: 12px }
)";

std::string taken(gchar* owned) {
    std::string copy = owned;
    g_free(owned);
    return copy;
}

// Any bytes, as text that a browser shows and does not act on.
std::string escaped(std::string_view bytes) {
    return taken(g_markup_escape_text(taken(g_utf8_make_valid(std::string(bytes).c_str(), -1)).c_str(), -1));
}

// Each row's first cell is its heading.
std::string table(const std::vector<std::vector<std::string>>& rows) {
    std::string page = "<table>";
    for (const std::vector<std::string>& row : rows) {
        page += "<tr><th>" + row.front();
        for (const std::string& cell : std::span(row).subspan(1)) {
            page += "<td>" + cell;
        }
    }
    return page + "</table>\n";
}

std::string figure(const cv::Mat& picture, const std::string& caption) {
    const std::string bytes = encodeJpeg(picture, 85);
    return R"(<figure><img width="160" height="160" alt="" src="data:image/jpeg;base64,)" +
           taken(g_base64_encode(reinterpret_cast<const guchar*>(bytes.data()), bytes.size())) + R"("><figcaption>)" +
           caption + "</figcaption></figure>\n";
}

// Recall against false alarms, on a logarithmic axis.
std::string plot(std::span<const CurvePoint> curve, const CurvePoint& marked) {
    const auto x = [](double rate) { return 60 + 150 * (std::log10(std::clamp(rate, 0.001, 10.0)) + 3); };
    const auto y = [](double recall) { return 320 - 300 * recall; };
    std::string svg =
        R"(<svg viewBox="0 0 680 370" role="img" aria-label="Cats found against false alarms a picture">)";
    for (const double rate : {0.001, 0.01, 0.1, 1.0, 10.0}) {
        svg += cv::format(R"(<path d="M%g 20V320" stroke="#ddd"/><text x="%g" y="338" text-anchor="middle">%g</text>)",
                          x(rate), x(rate), rate);
    }
    for (int percent = 0; percent <= 100; percent += 20) {
        svg += cv::format(R"(<path d="M60 %gH660" stroke="#ddd"/><text x="52" y="%g" text-anchor="end">%d%%</text>)",
                          y(percent / 100.0), y(percent / 100.0) + 4, percent);
    }
    svg += R"svg(<text x="360" y="362" text-anchor="middle">false alarms a picture</text>)svg"
           R"svg(<text transform="translate(12 170) rotate(-90)" text-anchor="middle">cats found</text>)svg"
           R"svg(<polyline fill="none" stroke="#0b62c4" stroke-width="2" points=")svg";
    std::string last;
    for (const CurvePoint& point : curve) {
        const std::string next = cv::format("%.0f,%.0f ", x(point.falseAlarms), y(point.recall));
        svg += next == std::exchange(last, next) ? "" : next;
    }
    return svg + cv::format(R"("/><circle cx="%.0f" cy="%.0f" r="5" fill="#c4390b"/></svg>)", x(marked.falseAlarms),
                            y(marked.recall));
}

/// A labelled cat, with the score of the alarm that found it, or a false alarm.
struct Case {
    std::size_t picture = 0;
    Label label;
    double score = 0;
    /// Whether a more lenient criterion finds the cat.
    bool nearMiss = false;
};

struct Cases {
    std::vector<Case> cats;
    std::vector<Case> falseAlarms;
};

Cases casesOf(std::span<const ScoredPicture> pictures, Criterion criterion) {
    Cases cases;
    for (std::size_t i = 0; i < pictures.size(); ++i) {
        const ScoredPicture& picture = pictures[i];
        const std::vector<Match> matches = matchAlarms(picture.alarms, picture.cats, criterion);
        const std::vector<Match> lenient =
            matchAlarms(picture.alarms, picture.cats, isByBody(criterion) ? Criterion::Presence : Criterion::Head);
        for (const Label& cat : picture.cats) {
            const auto match = std::ranges::find(matches, cat, &Match::cat);
            if (counts(cat, criterion)) {
                cases.cats.push_back({i, cat, match == matches.end() ? 0 : match->alarm.score,
                                      std::ranges::count(lenient, cat, &Match::cat) > 0});
            }
        }
        for (const auto& [alarm, cat] : matches) {
            if (!cat) {
                const bool showsBody = isByBody(criterion) || !alarm.headSeen;
                const Label seen{alarm.headSeen ? alarm.head : Circle(), alarm.belly, false, alarm.tilt,
                                 showsBody ? std::optional(boxAround(alarm)) : std::nullopt};
                cases.falseAlarms.push_back({i, seen, alarm.score});
            }
        }
    }
    std::ranges::stable_sort(cases.cats, {}, &Case::score);
    std::ranges::stable_sort(cases.falseAlarms, std::greater(), &Case::score);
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
            if (const std::optional<double> value = measure(cat.label);
                value && *value >= limits[i] && (last || *value < limits[i + 1])) {
                ++all;
                found += cat.score >= threshold ? 1 : 0;
            }
        }
        rows[0].push_back(last ? cv::format("%g or more", limits[i])
                               : cv::format("%g to %g", limits[i], limits[i + 1]));
        rows[1].push_back(std::to_string(all));
        rows[2].push_back(all > 0 ? cv::format("%.1f", 100.0 * found / all) : "");
    }
    return table(rows);
}

cv::Mat closeUpOf(const cv::Mat& picture, Label cat, const Colour& colour) {
    constexpr int kSide = 240;
    const Box shown = cat.body.value_or(
        boxAround(Point{cat.head.centre.x, cat.head.centre.y + 0.4 * cat.head.radius}, 2 * cat.head.radius));
    const double scale = kSide / (1.25 * std::max({shown.right - shown.left, shown.bottom - shown.top, 1.0}));
    cv::Mat source = picture;
    const double shrink = std::min(1.0, std::max(2 * scale, 2.0 / std::min(picture.cols, picture.rows)));
    cv::resize(picture, source, {}, shrink, shrink, cv::INTER_AREA);
    const auto moved = [&](const Point& point) {
        return Point{kSide / 2.0 + scale * (point.x - centreOf(shown).x),
                     kSide / 2.0 + scale * (point.y - centreOf(shown).y)};
    };
    cv::Mat view;
    cv::warpAffine(source, view, cv::Matx23d(scale / shrink, 0, moved({}).x, 0, scale / shrink, moved({}).y),
                   {kSide, kSide}, cv::INTER_LINEAR, cv::BORDER_CONSTANT, cv::Scalar::all(235));
    cat.head = {moved(cat.head.centre), cat.head.radius * scale};
    if (cat.belly) {
        cat.belly = moved(*cat.belly);
    }
    if (cat.body) {
        cat.body = boxOf(moved({shown.left, shown.top}), moved({shown.right, shown.bottom}));
    }
    drawLabel(cat, view, colour);
    return view;
}

std::string gallery(std::span<const Case> cases, std::span<const std::filesystem::path> files, const Colour& colour,
                    const std::string& nearMiss) {
    std::vector<std::string> figures(std::min(cases.size(), kShown));
    parallelFor(figures.size(), [&](std::size_t i) {
        const Case& item = cases[i];
        const std::string verdict = item.score > 0  ? cv::format("score %.3f", item.score)
                                    : item.nearMiss ? nearMiss
                                                    : "no alarm";
        figures[i] = figure(closeUpOf(readPicture(files[item.picture], Colours::Bgr), item.label, colour),
                            "<b>" + verdict + "</b><br>" + escaped(files[item.picture].filename().string()));
    });
    return cases.empty() ? "<p>None.</p>\n" : std::accumulate(figures.begin(), figures.end(), std::string());
}

std::string recallTables(std::span<const Case> cats, double threshold, Criterion criterion) {
    if (isByBody(criterion)) {
        return recallBy("Body size, pixels", {0, 32, 64, 128, 256, 512}, cats, threshold,
                        [](const Label& cat) { return sizeOf(cat.body.value_or(Box())); });
    }
    return recallBy("Head radius, pixels", {0, 16, 24, 40, 64, 100, 160}, cats, threshold,
                    [](const Label& cat) { return cat.head.radius; }) +
           recallBy("Tilt either way, degrees", {0, 5, 10, 20, 30, 45, 90}, cats, threshold,
                    [](const Label& cat) { return cat.tilt ? std::optional(std::abs(*cat.tilt)) : std::nullopt; });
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
    return table(rates) + table(errors);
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
                               return cat.score < heading.threshold;
                           }));
    const std::string misplaced = isByBody(criterion) ? "box" : "belly";
    return std::string(kPageOpening) + "<style>" + std::string(kStyle) + "</style><h1>fctf evaluation</h1>\n<p>" +
           escaped(heading.model) + " on " + escaped(heading.labels) +
           cv::format(": %zu pictures with %zu cats, by the criterion %s. At a threshold of %g, the dot on the curve, "
                      "it finds <b>%.1f%%</b> of the cats and raises <b>%.3f</b> false alarms a picture.</p>\n",
                      result.pictures, result.cats, heading.criterion.c_str(), heading.threshold, 100 * usual.recall,
                      usual.falseAlarms) +
           plot(result.curve, usual) + summaryOf(result) + "<h2>Recall at that threshold</h2>\n" +
           recallTables(cases.cats, heading.threshold, criterion) +
           "<h2>Worst misses</h2>\n<p>The labels of the cats that scored lowest.</p>\n" +
           gallery(misses, files, {0, 255, 64}, misplaced + " misplaced") +
           "<h2>Worst false alarms</h2>\n<p>The highest scores that hit no label. Some may be cats with a misplaced " +
           misplaced + ", or that nobody labelled.</p>\n" + gallery(cases.falseAlarms, files, {255, 48, 48}, "") +
           "</html>\n";
}

} // namespace fctf
