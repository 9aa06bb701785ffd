#include "evaluation/html.h"

#include <glib.h>

#include "pictures/codec.h"

namespace fctf::html {
namespace {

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

} // namespace

std::string text(std::string_view bytes) {
    return taken(g_markup_escape_text(taken(g_utf8_make_valid(std::string(bytes).c_str(), -1)).c_str(), -1));
}

std::string document(const std::string& title, const std::string& body) {
    return std::string(R"(<!DOCTYPE html><html lang="en"><meta charset="utf-8">)"
                       R"(<meta name="viewport" content="width=device-width"><title>)") +
           title + "</title><style>" + std::string(kStyle) + "</style><h1>" + title + "</h1>\n" + body + "</html>\n";
}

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
           taken(g_base64_encode(bytesOf(bytes), bytes.size())) + R"("><figcaption>)" + caption +
           "</figcaption></figure>\n";
}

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

} // namespace fctf::html
