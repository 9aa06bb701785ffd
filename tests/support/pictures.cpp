#include "support/pictures.h"

#include <cstdlib>

#include <opencv2/imgproc.hpp>

#include "dataset/pictures.h"

namespace fctf::test {
namespace {

constexpr Circle kSampleHead{{250, 105}, 235};

cv::Point pixelAt(const Point& point) {
    return {cvRound(point.x - 0.5), cvRound(point.y - 0.5)};
}

} // namespace

Scene noise(int width, int height, std::uint64_t seed) {
    Scene scene{cv::Mat(height, width, CV_8U)};
    cv::RNG(seed).fill(scene.grey, cv::RNG::UNIFORM, 0, 256);
    return scene;
}

Scene clutter(int width, int height, std::uint64_t seed) {
    Random random{Seed(seed)};
    Scene scene;
    cv::resize(noise(width / 40 + 2, height / 40 + 2, seed + 1).grey, scene.grey, {width, height}, 0, 0, cv::INTER_CUBIC);
    for (int shape = 0; shape < width * height / 1500; ++shape) {
        const cv::Point centre{random.below(width), random.below(height)};
        const cv::Size axes{2 + random.below(25), 2 + random.below(25)};
        const double angle = random.between(0, 180);
        cv::ellipse(scene.grey, centre, axes, angle, 0, 360, random.below(256), cv::FILLED, cv::LINE_AA);
    }
    return scene;
}

void drawToyCat(const Label& cat, Random& random, Scene& scene) {
    const Point centre = cat.head.centre;
    const double radius = cat.head.radius;
    const auto at = [&](double x, double y) { return pixelAt({centre.x + x * radius, centre.y + y * radius}); };
    const int fur = 150 + random.below(100);
    const cv::Point belly = pixelAt(cat.belly.value_or(centre));
    cv::line(scene.grey, at(0, 0), belly, fur, cvRound(radius * 0.8), cv::LINE_AA);
    cv::circle(scene.grey, belly, cvRound(radius * 1.1), fur, cv::FILLED, cv::LINE_AA);
    cv::circle(scene.grey, belly, cvRound(radius * 1.1), 20, 2, cv::LINE_AA);
    cv::circle(scene.grey, at(0, 0.1), cvRound(radius * 0.8), fur, cv::FILLED, cv::LINE_AA);
    for (const double side : {-1, 1}) {
        cv::fillConvexPoly(scene.grey, std::vector{at(side * 0.2, -0.5), at(side * 0.7, -0.95), at(side * 0.75, -0.2)}, 30, cv::LINE_AA);
        cv::circle(scene.grey, at(side * 0.33, 0), cvRound(radius * 0.16), 10, cv::FILLED, cv::LINE_AA);
    }
    cv::circle(scene.grey, at(0, 0.45), cvRound(radius * 0.1), 60, cv::FILLED, cv::LINE_AA);
    scene.cats.push_back(cat);
}

Scene toyScene(bool withCat, std::uint64_t seed) {
    Scene scene = clutter(240, 200, seed);
    Random random(Seed(seed) / 1);
    if (withCat) {
        const Circle head{{random.between(80, 160), random.between(40, 110)}, random.between(15, 25)};
        const double angle = random.between(0, CV_PI);
        const double reach = random.between(1.8, 2.6) * head.radius;
        drawToyCat({head, Point{head.centre.x + reach * std::cos(angle), head.centre.y + reach * std::sin(angle)}}, random, scene);
    }
    return scene;
}

void drawSampleCat(const Circle& head, cv::Mat& bgr) {
    static const cv::Mat kPhoto = readPicture(FCTF_SAMPLE, Colours::Bgr);
    const double scale = head.radius / kSampleHead.radius;
    cv::Mat small;
    cv::resize(kPhoto, small, {}, scale, scale, cv::INTER_AREA);
    const cv::Matx23d shift(1, 0, head.centre.x - scale * kSampleHead.centre.x, 0, 1, head.centre.y - scale * kSampleHead.centre.y);
    cv::warpAffine(small, bgr, shift, bgr.size(), cv::INTER_LINEAR, cv::BORDER_TRANSPARENT);
}

cv::Mat sampleFrame(cv::Size size, std::initializer_list<Circle> heads) {
    cv::Mat frame(size, CV_8UC3, cv::Scalar(100, 115, 135));
    for (const Circle& head : heads) {
        drawSampleCat(head, frame);
    }
    return frame;
}

TempFolder::TempFolder() {
    std::string name = (std::filesystem::temp_directory_path() / "fctf-XXXXXX").string();
    CV_Assert(mkdtemp(name.data()) != nullptr);
    path_ = name;
}

TempFolder::~TempFolder() {
    std::error_code unimportant;
    std::filesystem::remove_all(path_, unimportant);
}

} // namespace fctf::test
