#include "views/scene.h"

#include <cmath>

#include <opencv2/imgproc.hpp>

#include "geometry.h"

namespace fctf {
namespace {

Label shifted(Label label, cv::Point by) {
    label.head.centre = {label.head.centre.x + by.x, label.head.centre.y + by.y};
    if (label.belly) {
        label.belly = Point{label.belly->x + by.x, label.belly->y + by.y};
    }
    if (label.body) {
        label.body =
            Box{label.body->left + by.x, label.body->top + by.y, label.body->right + by.x, label.body->bottom + by.y};
    }
    return label;
}

cv::Mat fadeAlong(int length, double feather) {
    cv::Mat_<float> fade(1, length);
    for (int i = 0; i < length; ++i) {
        fade(i) = static_cast<float>(std::min(1.0, std::min(i + 1, length - i) / (feather + 1)));
    }
    return fade;
}

} // namespace

cv::Matx22d Similarity::matrix() const {
    const double cosine = scale * std::cos(degrees * kDegree);
    const double sine = scale * std::sin(degrees * kDegree);
    const double side = mirrored ? -1 : 1;
    return {side * cosine, -sine, side * sine, cosine};
}

Point Similarity::operator()(const Point& point) const {
    const cv::Vec2d moved = matrix() * cv::Vec2d(point.x, point.y);
    return {moved[0], moved[1]};
}

Label Similarity::operator()(const Label& label) const {
    Label moved = label;
    moved.head = {(*this)(label.head.centre), label.head.radius * scale};
    if (label.belly) {
        moved.belly = (*this)(*label.belly);
    }
    if (label.body) {
        // A cat is nearer an ellipse than its box, whose own corners would make a turned one too loose.
        const cv::Matx22d linear = matrix();
        const Point half{(label.body->right - label.body->left) / 2, (label.body->bottom - label.body->top) / 2};
        const auto reach = [&](int axis) { return std::hypot(linear(axis, 0) * half.x, linear(axis, 1) * half.y); };
        const Point centre = (*this)(centreOf(*label.body));
        moved.body = Box{centre.x - reach(0), centre.y - reach(1), centre.x + reach(0), centre.y + reach(1)};
    }
    if (label.tilt) {
        moved.tilt = wrappedDegrees((mirrored ? -*label.tilt : *label.tilt) + degrees);
    }
    return moved;
}

cv::Rect Similarity::frameOf(const Scene& scene) const {
    const Point across = (*this)(Point{scene.grey.cols / 2.0, 0});
    const Point down = (*this)(Point{0, scene.grey.rows / 2.0});
    const cv::Point2d centre(across.x + down.x, across.y + down.y);
    const cv::Point2d reach(std::max({std::abs(across.x), std::abs(down.x), 1.0}),
                            std::max({std::abs(across.y), std::abs(down.y), 1.0}));
    return {cv::Point(centre - reach), cv::Point(centre + reach)};
}

cv::Rect squareAround(const Circle& head, double radii) {
    const cv::Point2d centre(head.centre.x, head.centre.y);
    const cv::Point2d reach(radii * head.radius, radii * head.radius);
    return {cv::Point(centre - reach), cv::Point(centre + reach)};
}

Scene warp(const Scene& scene, const Similarity& move, const cv::Rect& area, cv::BorderTypes border) {
    cv::Mat source = scene.grey;
    cv::Matx22d linear = move.matrix();
    // Bilinear sampling would alias.
    for (double scale = move.scale; scale < 0.6 && std::min(source.cols, source.rows) > 1; scale *= 2) {
        cv::resize(source, source, {}, 0.5, 0.5, cv::INTER_AREA);
        linear *= 2;
    }
    // OpenCV puts a pixel's centre on whole coordinates.
    const cv::Vec2d shift = linear * cv::Vec2d(0.5, 0.5) - cv::Vec2d(area.x + 0.5, area.y + 0.5);
    Scene warped{.grey = {}, .sequence = scene.sequence};
    cv::warpAffine(source, warped.grey,
                   cv::Matx23d(linear(0, 0), linear(0, 1), shift[0], linear(1, 0), linear(1, 1), shift[1]), area.size(),
                   cv::INTER_LINEAR, border);
    for (const Label& cat : scene.cats) {
        warped.cats.push_back(shifted(move(cat), -area.tl()));
    }
    return warped;
}

Scene crop(const Scene& scene, const cv::Rect& area) {
    Scene part{scene.grey(area).clone()};
    for (const Label& cat : scene.cats) {
        part.cats.push_back(shifted(cat, -area.tl()));
    }
    return part;
}

void paste(const Scene& photo, cv::Point corner, double feather, Scene& scene) {
    cv::Mat target = scene.grey(cv::Rect(corner, photo.grey.size()));
    const cv::Mat_<float> across = fadeAlong(target.cols, feather);
    const cv::Mat_<float> down = fadeAlong(target.rows, feather);
    for (int y = 0; y < target.rows; ++y) {
        const std::uint8_t* above = photo.grey.ptr(y);
        std::uint8_t* below = target.ptr(y);
        for (int x = 0; x < target.cols; ++x) {
            below[x] = cv::saturate_cast<std::uint8_t>(static_cast<float>(below[x]) +
                                                       across(x) * down(y) * static_cast<float>(above[x] - below[x]));
        }
    }
    for (const Label& cat : photo.cats) {
        scene.cats.push_back(shifted(cat, corner));
    }
}

} // namespace fctf
