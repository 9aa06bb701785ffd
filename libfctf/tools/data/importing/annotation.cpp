#include "importing/annotation.h"

#include <opencv2/imgproc.hpp>

#include "geometry.h"

namespace fctf {

Box boundsOf(std::span<const Point> points) {
    Box box = boxAround(points.front(), 0);
    for (const Point& point : points) {
        box = unionOf(box, boxAround(point, 0));
    }
    return box;
}

std::optional<Point> centreOf(const std::vector<std::vector<Point>>& polygons) {
    cv::Vec3d sums;
    for (const std::vector<Point>& polygon : polygons) {
        std::vector<cv::Point2f> corners(polygon.size());
        std::ranges::transform(polygon, corners.begin(),
                               [](const Point& point) { return cv::Point2d(point.x, point.y); });
        const cv::Moments moments = corners.empty() ? cv::Moments() : cv::moments(corners);
        sums += cv::Vec3d(moments.m10, moments.m01, moments.m00);
    }
    return sums[2] > 0 ? std::optional(Point{sums[0] / sums[2], sums[1] / sums[2]}) : std::nullopt;
}

double slopeThrough(const Point& a, const Point& b) {
    return std::remainder(std::atan2(b.y - a.y, b.x - a.x) / kDegree, 180);
}

} // namespace fctf
