#include "inspection/figures.h"

#include <opencv2/imgproc.hpp>

#include <fctf/error.h>

#include "labels/fit.h"
#include "levels/belly_trainer.h"
#include "views/scene.h"
#include "words.h"

namespace fctf {
namespace {

const std::array<cv::Scalar, 3> kInks{cv::Scalar(40, 40, 255), cv::Scalar(255, 140, 0), cv::Scalar(0, 230, 255)};

void outline(const std::vector<cv::Point2d>& corners, const Circle& head, const cv::Scalar& ink, cv::Mat& picture) {
    std::vector<cv::Point> pixels(corners.size());
    std::ranges::transform(corners, pixels.begin(), [&](const cv::Point2d& corner) {
        return corner * head.radius + cv::Point2d(head.centre.x, head.centre.y);
    });
    cv::polylines(picture, pixels, true, ink, std::max(1, std::min(picture.cols, picture.rows) / 200), cv::LINE_AA);
}

std::vector<cv::Mat> edgeMaps(const Pyramid& pyramid, MapKind kind) {
    std::vector<cv::Mat> maps;
    if (kind == MapKind::Graded) {
        const cv::Size cells((pyramid.width() + 1) / kCellPixels, (pyramid.height() + 1) / kCellPixels);
        Channels channels;
        channels.compute(pyramid, {}, cells.width, cells.height);
        for (int edge = 0; edge < kOrientations; ++edge) {
            maps.push_back(2 *
                           cv::Mat(cells, CV_8U, const_cast<std::uint8_t*>(channels.plane(edge)), channels.stride()));
        }
        return maps;
    }
    const cv::Size cells((pyramid.width() + 3) / kMapCellPixels, (pyramid.height() + 3) / kMapCellPixels);
    const int side = std::max(cells.width, cells.height);
    std::vector<BinaryCounts> counts;
    countBinaryEdges(pyramid, {}, side, counts);
    for (int edge = 0; edge < kOrientations; ++edge) {
        cv::Mat_<std::uint8_t> map(side, side);
        std::ranges::transform(counts, map.begin(), [&](const BinaryCounts& cell) {
            return cv::saturate_cast<std::uint8_t>(64 * cell.edges[edge]);
        });
        maps.push_back(map({{}, cells}));
    }
    return maps;
}

template <typename Feature> Feature featureAt(const Cascade<Feature>& cascade, const std::string& name, double number) {
    const std::vector<Feature> features = featuresOf(cascade);
    if (!(number >= 1 && number <= static_cast<double>(features.size()) && number == std::floor(number))) {
        throw Error(cv::format("the model has no feature %s; that level's are numbered from 1 to %zu", name.c_str(),
                               features.size()));
    }
    return features[static_cast<std::size_t>(number) - 1];
}

std::vector<cv::Rect2d> rectanglesOf(const PoseFeature& feature, const PlacedFeature& placed, cv::Point head,
                                     double cellsPerRadius) {
    std::vector<cv::Rect2d> rectangles;
    for (const PlacedWindow& window : std::span(placed.windows).first(feature.windowCount())) {
        const cv::Point corner(window.corner % WindowMaps::kStride, window.corner / WindowMaps::kStride);
        rectangles.emplace_back(cv::Point2d(corner - head) / cellsPerRadius,
                                cv::Size2d(window.width, window.height) / cellsPerRadius);
    }
    return rectangles;
}

std::string describe(const PoseFeature& feature) {
    std::string text = kFeatureKindNames[static_cast<int>(feature.kind)];
    if (feature.kind != FeatureKind::GreyDistance && feature.kind != FeatureKind::BellyOffset) {
        text += cv::format(", on map %d", feature.map);
    }
    for (int i = 0; i < feature.windowCount(); ++i) {
        text += cv::format("; the %s window is in the %s frame", i == 0 ? "red" : "blue",
                           kFrameNames[static_cast<int>(feature.windows[i].frame)]);
    }
    return text;
}

} // namespace

void drawLabels(std::span<const Label> cats, cv::Mat& picture) {
    for (const Label& label : cats) {
        drawLabel(label, picture, label.ignore ? std::optional(Colour{170, 170, 170}) : std::nullopt);
    }
}

cv::Mat edgeSheet(const cv::Mat& picture, MapKind kind) {
    constexpr double kLongestSide = 640;
    constexpr int kAcross = kOrientations / 2;
    Scene scene;
    cv::cvtColor(picture, scene.grey, cv::COLOR_BGR2GRAY);
    const double scale = std::min(1.0, kLongestSide / std::max(picture.cols, picture.rows));
    const cv::Size half(cvCeil(picture.cols * scale / 2), cvCeil(picture.rows * scale / 2));
    cv::resize(scene.grey, scene.grey, half * 2, 0, 0, cv::INTER_AREA);
    Pyramid pyramid;
    pyramid.build(scene.view());
    cv::Mat sheet(4 * half.height, kAcross * half.width, CV_8U, cv::Scalar(255));
    scene.grey.copyTo(sheet({{half.width, 0}, half * 2}));
    int edge = 0;
    for (const cv::Mat& map : edgeMaps(pyramid, kind)) {
        const cv::Rect place({edge % kAcross * half.width, (2 + edge / kAcross) * half.height}, half);
        cv::resize(255 - map, sheet(place), half, 0, 0, cv::INTER_NEAREST);
        cv::rectangle(sheet, place, 128);
        const Point way = crownward(90 + 45 * edge++);
        const cv::Point middle = place.tl() + cv::Point(14, 14);
        const cv::Point reach(cvRound(9 * way.x), cvRound(9 * way.y));
        cv::circle(sheet, middle, 12, 255, cv::FILLED);
        cv::arrowedLine(sheet, middle - reach, middle + reach, 0, 2, cv::LINE_AA, 0, 0.4);
    }
    return sheet;
}

void drawFrames(const Label& cat, cv::Mat& picture) {
    for (const Frame frame : {Frame::Head, Frame::Belly, Frame::HeadBelly}) {
        const Point belly = bellyOffset(cat.head, cat.belly.value_or(cat.head.centre));
        if (frame == Frame::Head || belly != Point()) {
            const auto [origin, x, y, scale] = basisOf(frame, belly);
            std::vector<cv::Point2d> corners;
            for (const auto& [u, v] : {Point{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}) {
                corners.emplace_back(origin.x + u * x.x + v * y.x, origin.y + u * x.y + v * y.y);
            }
            outline(corners, cat.head, kInks[static_cast<int>(frame)], picture);
        }
    }
}

ChosenFeature::ChosenFeature(const ModelData& model, const std::string& name) {
    const std::size_t colon = name.find(':');
    const std::string level = name.substr(0, colon);
    const double number = numberIn(name.substr(colon + 1)).value_or(0);
    const HeadLevel head = model.get(kHeadSection);
    const Lattice lattice = head.lattice;
    if (level == "belly") {
        const PoseFeature feature = featureAt(model.get(kBellySection).cascade, name, number);
        description_ = describe(feature);
        needsBelly_ = true;
        windows_ = [=](const Point& belly) {
            const auto cellOf = [](double radii) {
                return cv::saturate_cast<std::int8_t>(std::floor(radii * kBellyCellsPerRadius));
            };
            return rectanglesOf(feature, place(feature, {cellOf(belly.x), cellOf(belly.y)}), {kBodyHeadX, kBodyHeadY},
                                kBodyCellsPerRadius);
        };
    } else if (level == "head" && lattice.maps == MapKind::Binary) {
        const PoseFeature feature = featureAt(head.windows, name, number);
        const int side = lattice.windowFrameCells();
        description_ = describe(feature);
        windows_ = [=](const Point&) {
            return rectanglesOf(feature, placeOnHead(feature, side).place, {side / 2, side / 2}, side / 4.0);
        };
    } else if (level == "head") {
        const HeadFeature feature = featureAt(head.cascade, name, number);
        description_ = cv::format("edge-proportion, on channel %d; the red window is in the head frame",
                                  feature.plane % kChannelCount);
        const double cell = static_cast<double>(kCellPixels) / lattice.headPixels;
        const double side = cell * (1 << feature.plane / kChannelCount);
        const cv::Rect2d window((feature.x - kHeadFrameCells / 2.0) * cell, (feature.y - kHeadFrameCells / 2.0) * cell,
                                side, side);
        windows_ = [=](const Point&) { return std::vector{window}; };
    } else {
        throw Error("\"" + name + "\" is no feature; give its level and number, such as head:1 or belly:3");
    }
}

void ChosenFeature::draw(const Label& cat, cv::Mat& picture) const {
    if (needsBelly_ && !cat.belly) {
        return;
    }
    const auto* ink = kInks.begin();
    for (const cv::Rect2d& window : windows_(bellyOffset(cat.head, cat.belly.value_or(Point())))) {
        outline({window.tl(), {window.br().x, window.y}, window.br(), {window.x, window.br().y}}, cat.head, *ink++,
                picture);
    }
}

} // namespace fctf
