#include <thread>

#include <opencv2/imgproc.hpp>

#include <fctf/opencv.h>

#include "pictures/pictures.h"
#include "support/checks.h"
#include "support/pictures.h"
#include "support/toy_cats.h"

namespace fctf::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

constexpr Circle kLeft{{150, 140}, 50};
constexpr Circle kRight{{470, 300}, 25};

std::vector<Cat> catsIn(const cv::Mat& picture, const Options& options = {}, const Model& model = toyModel()) {
    Detector detector(model, options);
    return detect(detector, picture);
}

cv::Mat twoCats() {
    cv::Mat frame;
    cv::cvtColor(clutter(640, 480, 4).grey, frame, cv::COLOR_GRAY2BGR);
    return toyFrame(frame, {kLeft, kRight});
}

TEST(Detector, FindsEachCatOnce) {
    EXPECT_THAT(catsIn(twoCats()), UnorderedElementsAre(hasHead(kLeft), hasHead(kRight)));
}

TEST(Detector, FindsTwoCatsCheekToCheek) {
    const Circle left{{200, 150}, 30};
    const Circle right{{248, 150}, 30};
    EXPECT_THAT(catsIn(toyFrame({520, 360}, {left, right})), UnorderedElementsAre(hasHead(left), hasHead(right)));
}

void expectTheSameBitsEverywhere(const cv::Mat& picture, const Model& model) {
    const std::vector<Cat> expected = catsIn(picture, {.threshold = 0, .threads = 1}, model);
    ASSERT_THAT(expected, testing::Not(IsEmpty()));
    onEveryTarget([&] {
        for (const int threads : {1, 2, 0, 64}) {
            EXPECT_EQ(catsIn(picture, {.threshold = 0, .threads = threads}, model), expected) << threads << " threads";
        }
    });
}

TEST(Detector, GivesTheSameBitsForEveryThreadCountAndInstructionSet) {
    expectTheSameBitsEverywhere(twoCats(), toyModel());
    expectTheSameBitsEverywhere(readPicture(FCTF_SAMPLE, Colours::Bgr), Model::builtIn());
}

TEST(Detector, OneModelServesManyThreads) {
    const cv::Mat frame = twoCats();
    std::vector<std::vector<Cat>> results(6);
    {
        std::vector<std::jthread> threads;
        threads.reserve(results.size());
        for (std::vector<Cat>& result : results) {
            threads.emplace_back([&] { result = catsIn(frame); });
        }
    }
    EXPECT_THAT(results, testing::Each(catsIn(frame)));
}

TEST(Detector, StartsNoThreadWhenGivenOne) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const auto threadsAfterDetecting = [] {
        const Scene scene = noise(1920, 1080, 1);
        const auto count = [] { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); };
        const auto before = count();
        Detector(Model::builtIn(), {.threads = 1}).detect(scene.view());
        std::_Exit(static_cast<int>(count() - before));
    };
    EXPECT_EXIT(threadsAfterDetecting(), testing::ExitedWithCode(0), "");
}

TEST(Detector, TheThresholdOnlyFiltersTheAlarms) {
    const cv::Mat frame = twoCats();
    const std::vector<Cat> all = catsIn(frame, {.threshold = 0});
    for (std::ptrdiff_t i = 0; i < std::ssize(all); ++i) {
        EXPECT_EQ(catsIn(frame, {.threshold = all[i].score}), std::vector(all.begin(), all.begin() + i + 1));
    }
}

TEST(Detector, KeepsToTheRadiiAsked) {
    EXPECT_THAT(catsIn(twoCats(), {.minRadius = 50}), ElementsAre(hasHead(kLeft)));
    EXPECT_THAT(catsIn(twoCats(), {.maxRadius = 25}), ElementsAre(hasHead(kRight)));
}

TEST(Detector, EarlierPicturesLeaveNoTrace) {
    Detector detector(toyModel(), {.threshold = 0});
    const std::vector<Cat> first = detect(detector, twoCats());
    detector.detect(noise(1000, 700, 1).view());
    detector.detect(noise(31, 45, 1).view());
    EXPECT_EQ(detect(detector, twoCats()), first);
}

TEST(Detector, ReadsEveryKindOfMatAndAnyStride) {
    const cv::Mat bgr = twoCats();
    const std::vector<Cat> expected = catsIn(bgr);
    cv::Mat bgra;
    cv::cvtColor(bgr, bgra, cv::COLOR_BGR2BGRA);
    EXPECT_EQ(catsIn(bgra), expected);
    cv::Mat deep;
    bgr.convertTo(deep, CV_16U, 257);
    EXPECT_EQ(catsIn(deep), expected);

    Scene padded = noise(701, 500, 1);
    const cv::Mat grey = padded.grey({33, 7, 640, 480});
    cv::cvtColor(bgr, grey, cv::COLOR_BGR2GRAY);
    EXPECT_EQ(catsIn(grey), catsIn(grey.clone()));
    cv::Mat bottomUp;
    cv::flip(grey, bottomUp, 0);
    EXPECT_EQ(Detector(toyModel()).detect(GreyView{bottomUp.ptr(479), 640, 480, -640}), catsIn(grey));
}

TEST(Detector, FindsNothingInTinyFlatOrNoisyPictures) {

    for (const cv::Size size : {cv::Size(1, 1), {1, 500}, {500, 1}, {16, 16}, {17, 3000}, {333, 257}}) {
        EXPECT_THAT(catsIn(noise(size.width, size.height, 1).grey, {}, Model::builtIn()), IsEmpty()) << size;
        EXPECT_THAT(catsIn(cv::Mat::zeros(size, CV_8U), {.minRadius = 4, .maxRadius = 1e9}, Model::builtIn()),
                    IsEmpty())
            << size;
    }
}

TEST(Detector, RefusesBadOptionsAndViews) {
    const cv::Mat grey = cv::Mat::zeros(8, 8, CV_8U);
    EXPECT_THAT([&] { catsIn(grey, {.threshold = 1.5}); }, failsWith("threshold"));
    EXPECT_THAT([&] { catsIn(grey, {.threshold = std::nan("")}); }, failsWith("threshold"));
    EXPECT_THAT([&] { catsIn(grey, {.minRadius = 1}); }, failsWith("at least 4"));
    EXPECT_THAT([&] { catsIn(grey, {.minRadius = 50, .maxRadius = 20}); }, failsWith("over the largest"));
    EXPECT_THAT([&] { catsIn(grey, {.threads = -1}); }, failsWith("threads"));
    EXPECT_THAT([&] { catsIn(cv::Mat()); }, failsWith("empty"));
    EXPECT_THAT([&] { catsIn(cv::Mat::zeros(8, 8, CV_32F)); }, failsWith("8 or 16"));
    EXPECT_THAT([&] { Detector().detect(GreyView{nullptr, 8, 8, 8}); }, failsWith("no pixel data"));
    EXPECT_THAT([&] { Detector().detect(GreyView{grey.data, 8, 8, 7}); }, failsWith("strides"));
    EXPECT_THAT([&] { Detector().detect(GreyView{grey.data, 40000, 1, 40000}); }, failsWith("40000x1"));
}

} // namespace
} // namespace fctf::test
