#include "support/toy_cats.h"

#include <opencv2/imgproc.hpp>

#include "parallel.h"
#include "support/pictures.h"

namespace fctf::test {
namespace {

constexpr std::string_view kRecipe = R"(
set_aside = 0.2
[head]
ferns = 64
features = 600
candidates = 100
draws = 2000
scenes = 300
views = 600
negatives = 3000
rejection_loss = 0.05
[svm]
loss = "structured"
slots = 4
turns = 1
angle = 30
false_heads = 200
cost = 300
passes = 8
[screen]
layers = [[4, 4, 16], [4, 1, 32]]
steps = 80
rate = 0.02
[network]
layers = [[4, 2, 16], [3, 2, 16], [3, 2, 32], [3, 1, 32]]
steps = 150
rate = 0.02
[belly]
ferns = 32
features = 300
candidates = 100
draws = 2000
views = 600
)";

void drawCat(const Circle& head, const Point& belly, const cv::Scalar& fur, cv::Mat& picture) {
    constexpr int kFractionBits = 4;
    const auto fixed = [](double pixels) { return cvRound(pixels * (1 << kFractionBits)); };
    const auto at = [&](double x, double y) {
        return cv::Point(fixed(head.centre.x + x * head.radius - 0.5), fixed(head.centre.y + y * head.radius - 0.5));
    };
    const auto disc = [&](cv::Point centre, double radii, const cv::Scalar& colour) {
        cv::circle(picture, centre, fixed(radii * head.radius), colour, cv::FILLED, cv::LINE_AA, kFractionBits);
    };
    const cv::Point body(fixed(belly.x - 0.5), fixed(belly.y - 0.5));
    const cv::Scalar dark = cv::Scalar::all(20);
    cv::line(picture, at(0, 0), body, fur, cvRound(head.radius * 0.8), cv::LINE_AA, kFractionBits);
    disc(body, 1.15, dark);
    disc(body, 1.05, fur);
    disc(at(0, 0.1), 0.8, fur);
    for (const double side : {-1, 1}) {
        cv::fillConvexPoly(picture, std::vector{at(side * 0.2, -0.5), at(side * 0.7, -0.95), at(side * 0.75, -0.2)},
                           dark, cv::LINE_AA, kFractionBits);
        disc(at(side * 0.33, 0), 0.16, dark);
    }
    disc(at(0, 0.45), 0.1, dark);
}

} // namespace

std::vector<Scene> toyScenes(int count, int firstSeed) {
    std::vector<Scene> scenes;
    for (int i = 0; i < count; ++i) {
        Scene& scene = scenes.emplace_back(clutter(240, 200, firstSeed + i));
        Random random(Seed(firstSeed + i) / 1);
        if (i % 5 == 0) {
            scene.grey = random.between(60, 140);
        }
        if (i % 4 != 0) {
            const Circle head{{random.between(80, 160), random.between(40, 110)}, random.between(15, 25)};
            const double angle = random.between(0, CV_PI);
            const double reach = random.between(1.8, 2.6) * head.radius;
            const Point belly{head.centre.x + reach * std::cos(angle), head.centre.y + reach * std::sin(angle)};
            drawCat(head, belly, random.between(150, 250), scene.grey);
            scene.cats.push_back({.head = head, .belly = belly, .tilt = 0});
        }
    }
    return scenes;
}

Point toyBelly(const Circle& head) {
    return {head.centre.x + 0.8 * head.radius, head.centre.y + 2 * head.radius};
}

cv::Mat toyFrame(cv::Size size, const std::vector<Circle>& heads) {
    return toyFrame(cv::Mat(size, CV_8UC3, cv::Scalar(100, 115, 95)), heads);
}

cv::Mat toyFrame(const cv::Mat& ground, const std::vector<Circle>& heads) {
    cv::Mat frame = ground.clone();
    for (const Circle& head : heads) {
        drawCat(head, toyBelly(head), {150, 200, 240}, frame);
    }
    return frame;
}

ModelData trainToy(std::uint64_t seed, int threads, const KeptLevels& kept) {
    return arenaOf(threads).execute([&] {
        Checkpoint none;
        return train(
            toyScenes(240, 0), parseRecipe(kRecipe, "toy"), seed, kept, [](const std::string&, double) {}, none);
    });
}

const Model& toyModel() {
    static const Model kModel = Model::load(kToyModelFile);
    return kModel;
}

} // namespace fctf::test
