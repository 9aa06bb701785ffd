#include <opencv2/imgproc.hpp>

#include "head/tiles.h"
#include "levels/pose_features.h"
#include "support/checks.h"
#include "support/pictures.h"
#include "support/plain.h"

namespace fctf::test {
namespace {

constexpr Circle kHead{{192, 160}, 32};
constexpr BellyCell kBelly{3, 2};

std::vector<PoseFeature> featuresOf(FeatureKind kind, Frame frame) {
    return drawPoseFeatures({{kind}, {frame}, true}, 60, Seed(7));
}

cv::Mat responses(const Scene& scene, const Circle& head, const BellyCell& belly,
                  const std::vector<PoseFeature>& features) {
    Pyramid pyramid;
    pyramid.build(scene.view());
    WindowMaps maps;
    maps.compute(pyramid, head);
    cv::Mat_<double> values;
    for (const PoseFeature& feature : features) {
        values.push_back(plain::response(maps, feature, belly));
    }
    return values;
}

Scene moved(const Scene& scene, const Similarity& move) {
    return warp(scene, move, move.frameOf(scene));
}

class Stationarity : public testing::TestWithParam<std::tuple<FeatureKind, Frame>> {
protected:
    /// The change in the responses, as a share of the change that another scene makes.
    double changeOn(const Scene& scene, const Circle& head, const BellyCell& belly) {
        const cv::Mat original = responses(scene_, kHead, kBelly, features_);
        return cv::norm(original, responses(scene, head, belly, features_), cv::NORM_L1) /
               cv::norm(original, responses(clutter(448, 448, 99), kHead, kBelly, features_), cv::NORM_L1);
    }

    Scene scene_ = clutter(448, 448, 5);
    std::vector<PoseFeature> features_ = featuresOf(std::get<0>(GetParam()), std::get<1>(GetParam()));
};

TEST_P(Stationarity, UnderShift) {
    const auto shiftedBy = [&](int x, int y) {
        Scene shifted;
        cv::copyMakeBorder(scene_.grey, shifted.grey, y, 0, x, 0, cv::BORDER_REPLICATE);
        return changeOn(shifted, {{kHead.centre.x + x, kHead.centre.y + y}, kHead.radius}, kBelly);
    };
    EXPECT_LT(shiftedBy(16, 32), 0.02);
    EXPECT_LT(shiftedBy(7, 13), 0.25);
}

TEST_P(Stationarity, UnderScale) {
    for (const double scale : {0.8, 1.3, 2.0}) {
        const Similarity move{.scale = scale};
        EXPECT_LT(changeOn(moved(scene_, move), move(Label{kHead}).head, kBelly), 0.3) << scale;
    }
}

TEST_P(Stationarity, UnderMirroring) {
    const Scene mirrored = moved(scene_, {.mirrored = true});
    const Circle head{{448 - kHead.centre.x, kHead.centre.y}, kHead.radius};
    EXPECT_LT(changeOn(mirrored, head, {-1 - kBelly.column, kBelly.row}), 0.02);
    EXPECT_GT(changeOn(mirrored, head, kBelly), 0.5);
}

INSTANTIATE_TEST_SUITE_P(Features, Stationarity,
                         testing::Combine(testing::Values(FeatureKind::EdgeProportion, FeatureKind::OrientationDistance,
                                                          FeatureKind::GreyDistance, FeatureKind::ProportionDifference),
                                          testing::Values(Frame::Head, Frame::Belly, Frame::HeadBelly)));

TEST(Features, HeadFeaturesAreStationaryUnderShiftAndScale) {
    const auto frameOf = [](const Scene& scene, const Circle& head) {
        Pyramid pyramid;
        pyramid.build(scene.view());
        Channels channels;
        Tile::around({12}, head).computeChannels(pyramid, channels);
        cv::Mat planes;
        for (int plane = 0; plane < kPlaneCount; ++plane) {
            planes.push_back(
                cv::Mat(15, 15, CV_8U, const_cast<std::uint8_t*>(channels.plane(plane)), channels.stride()));
        }
        return planes;
    };
    const Scene scene = clutter(448, 448, 5);
    const cv::Mat original = frameOf(scene, kHead);
    const double unrelated = cv::norm(original, frameOf(scene, {{300, 300}, 32}), cv::NORM_L1);
    EXPECT_EQ(cv::norm(original, frameOf(crop(scene, {20, 10, 400, 400}), {{172, 150}, 32}), cv::NORM_L1), 0);
    const Similarity move{.scale = 1.7};
    EXPECT_LT(cv::norm(original, frameOf(moved(scene, move), move(Label{kHead}).head), cv::NORM_L1), 0.25 * unrelated);
}

cv::Point2d centreOf(const PlacedWindow& window) {
    const cv::Point corner(window.corner % WindowMaps::kStride - kBodyHeadX,
                           window.corner / WindowMaps::kStride - kBodyHeadY);
    return (cv::Point2d(corner) + cv::Point2d(window.width, window.height) / 2) / kBodyCellsPerRadius;
}

TEST(Features, FramesAreThoseOfFigure9) {
    const auto placeOf = [](Frame frame, std::int8_t x, std::int8_t y) {
        const Window window{frame, x, y, 32, 32};
        return centreOf(place({.windows = {window, window}}, {4, 4}).windows[0]);
    };
    // The belly is at (2.25, 2.25) head radii.
    EXPECT_LT(cv::norm(placeOf(Frame::Head, 64, -128) - cv::Point2d(1, -2)), 0.2);
    EXPECT_LT(cv::norm(placeOf(Frame::Belly, -128, 32) - cv::Point2d(-1.75, 3.25)), 0.2);
    EXPECT_LT(cv::norm(placeOf(Frame::HeadBelly, -64, 0)), 0.2);
    EXPECT_LT(cv::norm(placeOf(Frame::HeadBelly, 64, 0) - cv::Point2d(2.25, 2.25)), 0.2);
    EXPECT_LT(cv::norm(placeOf(Frame::HeadBelly, -64, 64) - cv::Point2d(-0.71, 0.71)), 0.2);
}

TEST(Features, EdgesTurnWithTheHeadBellyFrameOnlyIfAsked) {
    const auto edgeAt = [](std::uint8_t turns, const BellyCell& cell) {
        const Window window{.frame = Frame::HeadBelly, .turnsEdges = turns};
        return place({.windows = {window, window}}, cell).maps[0];
    };
    EXPECT_EQ(edgeAt(1, {6, 0}), 0);
    EXPECT_EQ(edgeAt(1, {4, 4}), 1);
    EXPECT_EQ(edgeAt(1, {0, 6}), 2);
    EXPECT_EQ(edgeAt(1, {-5, 4}), 3);
    EXPECT_EQ(edgeAt(1, {4, -5}), 7);
    EXPECT_EQ(edgeAt(0, {0, 6}), 0);
    EXPECT_EQ(edgeAt(0, {-1, 6}), 4);
}

TEST(Features, BodyMapsHoldEachCellsEdgesAndGreyLevel) {
    Scene halves{cv::Mat(400, 400, CV_8U, cv::Scalar(0))};
    halves.grey.colRange(200, 400) = 255;
    Pyramid pyramid;
    pyramid.build(halves.view());
    WindowMaps maps;
    maps.compute(pyramid, {{200, 200}, 16});
    EXPECT_EQ(plain::cellValue(maps, kFirstGreyBin, 3, 40), kGreyVote);
    EXPECT_GE(plain::cellValue(maps, kMapCount - 1, 44, 40), kGreyVote - 4);
    for (int map = 0; map < kEdgeMaps; ++map) {
        EXPECT_EQ(plain::cellValue(maps, map, kBodyHeadX, 7) > 0, map % kOrientations == 0) << map;
        EXPECT_EQ(plain::cellValue(maps, map, 5, 7), 0) << map;
    }
}

} // namespace
} // namespace fctf::test
