#include "envelope.h"

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "geometry.h"

namespace fctf {
namespace {

constexpr double kLabelError = 0.35;

// A few stray labels would double the cells to search.
constexpr double kOutlierShare = 0.005;

std::vector<Point> usualOffsets(std::span<const Subject> cats) {
    std::vector<Point> offsets;
    Point mean;
    for (const Subject& cat : cats) {
        offsets.push_back(bellyOffset(cat.label.head, cat.label.belly.value_or(cat.label.head.centre)));
        mean.y += offsets.back().y / static_cast<double>(cats.size());
    }
    std::ranges::stable_sort(offsets, {}, [&](const Point& offset) { return distance(offset, mean); });
    offsets.resize(offsets.size() - static_cast<std::size_t>(kOutlierShare * static_cast<double>(offsets.size())));
    for (std::size_t i = 0, count = offsets.size(); i < count; ++i) {
        offsets.push_back({-offsets[i].x, offsets[i].y});
    }
    return offsets;
}

cv::Point2f asCv(const Point& point) {
    return {static_cast<float>(point.x), static_cast<float>(point.y)};
}

} // namespace

Point bellyOffset(const Circle& head, const Point& belly) {
    return {(belly.x - head.centre.x) / head.radius, (belly.y - head.centre.y) / head.radius};
}

double closeness(const BellyCell& cell, const Point& offset) {
    const double errors = distance(cell.offset(), offset) / kLabelError;
    return std::exp(-0.5 * std::min(errors * errors, 100.0));
}

std::vector<EnvelopeCell> envelopeOf(std::span<const Subject> cats) {
    const std::vector<Point> offsets = usualOffsets(cats);
    std::vector<cv::Point2f> hull(offsets.size());
    std::ranges::transform(offsets, hull.begin(), asCv);
    cv::convexHull(std::vector(hull), hull);

    constexpr int kBodyCellsPerBellyCell = kBodyCellsPerRadius / kBellyCellsPerRadius;
    constexpr double kCentreToCorner = 0.71 / kBellyCellsPerRadius;
    std::vector<EnvelopeCell> envelope;
    for (int row = -kBodyHeadY / kBodyCellsPerBellyCell; row < (kBodyCells - kBodyHeadY) / kBodyCellsPerBellyCell;
         ++row) {
        for (int column = 0; column < kBodyHeadX / kBodyCellsPerBellyCell; ++column) {
            const BellyCell cell{static_cast<std::int8_t>(column), static_cast<std::int8_t>(row)};
            if (cv::pointPolygonTest(hull, asCv(cell.offset()), true) < -kCentreToCorner) {
                continue;
            }
            double seen = 1;
            for (const Point& offset : offsets) {
                seen += closeness(cell, offset);
            }
            constexpr double kCellsPerLabel =
                2 * CV_PI * kLabelError * kLabelError * kBellyCellsPerRadius * kBellyCellsPerRadius;
            const auto prior = cv::saturate_cast<std::int16_t>(
                kScorePerNat * std::log(seen / (kCellsPerLabel * static_cast<double>(offsets.size()))));
            envelope.push_back({cell, prior});
            envelope.push_back({{static_cast<std::int8_t>(-1 - column), cell.row}, prior});
        }
    }
    return envelope;
}

} // namespace fctf
