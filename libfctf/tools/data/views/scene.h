#pragma once

#include <vector>

#include <opencv2/core.hpp>

#include <fctf/image.h>

#include "labels/labels.h"

namespace fctf {

/// A grey picture and its cats. Every change to the one moves the other along.
struct Scene {
    cv::Mat grey;
    std::vector<Label> cats{};
    /// Names the video that it is a frame of, if any.
    std::string sequence{};
    /// Of its file, without the folder.
    std::string name{};

    [[nodiscard]] cv::Rect bounds() const { return {0, 0, grey.cols, grey.rows}; }
    [[nodiscard]] GreyView view() const {
        return {grey.data, grey.cols, grey.rows, static_cast<std::ptrdiff_t>(grey.step[0])};
    }
};

/// A mirroring, then a clockwise turn and a scaling about the origin.
struct Similarity {
    bool mirrored = false;
    double degrees = 0;
    double scale = 1;

    [[nodiscard]] cv::Matx22d matrix() const;
    Point operator()(const Point& point) const;
    Label operator()(const Label& label) const;
    /// The largest upright rectangle around the picture's moved centre whose sides still touch its sides' middles.
    [[nodiscard]] cv::Rect frameOf(const Scene& scene) const;
};

/// The square that reaches `radii` head radii from the head's centre.
cv::Rect squareAround(const Circle& head, double radii);

/// The part `area` of the moved scene. Corners that the picture does not cover are filled as `border` says.
Scene warp(const Scene& scene, const Similarity& move, const cv::Rect& area,
           cv::BorderTypes border = cv::BORDER_REFLECT);

Scene crop(const Scene& scene, const cv::Rect& area);

/// Lays `photo` on `scene` with its top left at `corner`, fading in over `feather` pixels. It must fit.
void paste(const Scene& photo, cv::Point corner, double feather, Scene& scene);

} // namespace fctf
