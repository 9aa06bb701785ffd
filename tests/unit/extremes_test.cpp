#include <fctf/opencv.h>
#include <fctf/stream.h>

#include "grouping.h"
#include "support/checks.h"
#include "support/pictures.h"
#include "support/toy_cats.h"

namespace fctf::test {
namespace {

using testing::IsEmpty;

TEST(Extremes, BlackAndNoiseOfAnySizeShowNoCat) {
    Detector detector;
    Stream stream;
    for (const cv::Size size : {cv::Size(1, 1), {2, 3}, {1, kMaxImageSide}, {kMaxImageSide, 31}, {7680, 4320}}) {
        for (const cv::Mat& frame : {cv::Mat(size, CV_8U, cv::Scalar()), noise(size.width, size.height, 1).grey}) {
            EXPECT_THAT(detect(detector, frame), IsEmpty()) << size;
            EXPECT_THAT(stream.process({.image = viewOf(frame)}).cats, IsEmpty()) << size;
        }
    }
}

TEST(Extremes, AHundredCatsAreEachFollowed) {
    Stream stream(toyModel());
    std::vector<Circle> heads(100);
    std::vector<Cat> cats;
    for (int frame = 0; frame < 5; ++frame) {
        for (int i = 0; i < 100; ++i) {
            const auto [row, column] = std::div(i, 10);
            heads[i] = {{80.0 + 170 * column + 3 * frame, 60.0 + 170 * row}, 28};
        }
        cats = stream.process({.image = viewOf(toyFrame({1800, 1800}, heads))}).cats;
    }
    ASSERT_EQ(cats.size(), 100U);
    EXPECT_EQ(cats.back().id, 100);
    for (const Circle& head : heads) {
        EXPECT_THAT(cats, testing::Contains(hasHead(head)));
    }
    EXPECT_EQ(stream.finish().events.size(), 100U);
}

TEST(Extremes, FramesPastTheLimitsAreRefusedUnread) {
    const std::uint8_t pixel = 0;
    const auto frameOf = [&](int width, int height) { return imageOf({&pixel, width, height, width}); };
    EXPECT_THAT([&] { Detector().detect(frameOf(32769, 1)); }, failsWith("32769x1", "32768 on a side"));
    EXPECT_THAT([&] { Detector().detect(frameOf(20000, 15001)); }, failsWith("20000x15001", "300 million"));
    const VideoFrame squeezed{.image = frameOf(16000, 4000), .pixelAspect = 8};
    EXPECT_THAT([&] { Stream().process(squeezed); }, failsWith("made square", "128000x4000"));
}

TEST(Extremes, GroupingComparesOnlyNeighboursAndMissesNone) {
    Random random(Seed(1) / 0);
    std::vector<Cat> cats(3000);
    for (Cat& cat : cats) {
        cat.head.centre.x = random.between(-300, 20000);
        cat.head.centre.y = random.between(-300, 8000);
        cat.head.radius = random.logBetween(10, 300);
    }
    std::vector<Cat> expected;
    for (const Cat& cat : cats) {
        if (std::ranges::none_of(expected, [&](const Cat& kept) { return nested(kept.head, cat.head); })) {
            expected.push_back(cat);
        }
    }
    std::size_t comparisons = 0;
    const auto repeats = [&](const Cat& a, const Cat& b) {
        ++comparisons;
        return nested(a.head, b.head);
    };
    EXPECT_EQ(withoutRepeats(cats, kHeadExtent, repeats), expected);
    EXPECT_LT(comparisons, 20 * cats.size());
}

} // namespace
} // namespace fctf::test
