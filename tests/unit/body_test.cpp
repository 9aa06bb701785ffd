#include <opencv2/imgproc.hpp>

#include <fctf/opencv.h>
#include <fctf/stream.h>

#include "body/body_level.h"
#include "cat_search.h"
#include "model_format.h"
#include "pictures/pictures.h"
#include "support/checks.h"
#include "support/pictures.h"
#include "trainer.h"

namespace fctf::test {
namespace {

constexpr Box kBody{148, 85, 800, 470};
constexpr Circle kHead{{255, 195}, 95};

cv::Mat kitten() {
    return readPicture(std::filesystem::path(FCTF_SAMPLE).replace_filename("kitten.jpg"), Colours::Grey);
}

cv::Mat headless() {
    return kitten().colRange(360, 800).clone();
}

std::vector<Cat> catsIn(const cv::Mat& picture, const Options& options = {}, const Model& model = Model::builtIn()) {
    Detector detector(model, options);
    return detect(detector, picture);
}

TEST(Body, AWholeCatGivesOnePose) {
    const std::vector<Cat> cats = catsIn(kitten());
    ASSERT_THAT(cats, testing::ElementsAre(hasHead(kHead, 0.3)));
    EXPECT_GT(overlapOf(cats[0].body, kBody), 0.75);
    EXPECT_TRUE(cats[0].headSeen && cats[0].tilt);
    EXPECT_LT(distance(cats[0].belly, {520, 275}), 0.15 * sizeOf(kBody));
}

TEST(Body, ACatIsFoundUpsideDownAndItsHeadIsGuessed) {
    cv::Mat picture;
    cv::rotate(kitten(), picture, cv::ROTATE_180);
    const std::vector<Cat> cats = catsIn(picture);
    ASSERT_THAT(cats, testing::ElementsAre(hasHead({{800 - kHead.centre.x, 600 - kHead.centre.y}, kHead.radius}, 0.5)));
    EXPECT_FALSE(cats[0].headSeen || cats[0].tilt);
}

TEST(Body, ResultsAreTheSameOnEveryInstructionSetAndWithAnyThreads) {
    cv::Mat picture = clutter(640, 480, 1).grey;
    cv::resize(kitten(), picture({30, 40, 160, 120}), {160, 120}, 0, 0, cv::INTER_AREA);
    const std::vector<Cat> expected = catsIn(picture, {.threshold = 0, .threads = 1});
    ASSERT_FALSE(expected.empty());
    onEveryTarget([&] { EXPECT_EQ(catsIn(picture, {.threshold = 0, .threads = 2}), expected); });
}

TEST(Body, TheThresholdOnlySavesWork) {
    cv::Mat picture;
    cv::hconcat(kitten(), headless(), picture);
    const std::vector<Cat> all = catsIn(picture, {.threshold = 0});
    for (const double threshold : {0.05, 0.5, 0.99}) {
        std::vector<Cat> expected = all;
        std::erase_if(expected, [&](const Cat& cat) { return cat.score < threshold; });
        EXPECT_EQ(catsIn(picture, {.threshold = threshold}), expected);
    }
}

TEST(Body, TheRadiiThatAreAskedForHoldForBodiesToo) {
    EXPECT_THAT(catsIn(kitten(), {.maxRadius = 40}), testing::IsEmpty());
    EXPECT_THAT(catsIn(kitten(), {.minRadius = 200}), testing::IsEmpty());
}

TEST(Body, ARegionGoesByTheHeadIfItIsSeenAndOtherwiseByTheBelly) {
    const auto found = [](const cv::Mat& picture, const Box& region) {
        return Stream(Model::builtIn(), {.region = region}).process({viewOf(picture)}).cats.size();
    };
    EXPECT_EQ(found(kitten(), {0, 0, 350, 600}), 1U);
    EXPECT_EQ(found(kitten(), {380, 0, 800, 600}), 0U);
    cv::Mat upsideDown;
    cv::rotate(kitten(), upsideDown, cv::ROTATE_180);
    EXPECT_EQ(found(upsideDown, {0, 0, 420, 600}), 1U);
    EXPECT_EQ(found(upsideDown, {450, 0, 800, 600}), 0U);
}

TEST(Body, ASmallRegionChangesNoPose) {
    const cv::Mat picture = kitten();
    const auto poseWith = [&](const std::optional<Box>& region) {
        return Stream(Model::builtIn(), {.region = region}).process({viewOf(picture)}).cats.at(0);
    };
    EXPECT_EQ(poseWith(boxAround(kHead.centre, 30)).body, poseWith({}).body);
}

TEST(Body, FacesAreStillFoundInAStripAndInACrowd) {
    cv::Mat face;
    cv::resize(kitten(), face, {}, 0.3, 0.3, cv::INTER_AREA);
    EXPECT_GE(catsIn(cv::repeat(face, 1, 24)).size(), 22U);
    EXPECT_GE(catsIn(cv::repeat(face, 9, 9), {.minRadius = 16}).size(), 75U);
}

TEST(Body, TrainingLearnsWhatIsAboveAKeptNetwork) {
    cv::Mat small;
    cv::resize(kitten(), small, {}, 0.125, 0.125, cv::INTER_AREA);
    std::vector<Scene> scenes;
    for (int i = 0; i < 100; ++i) {
        Scene& scene = scenes.emplace_back(clutter(320, 240, i));
        scene.name = std::to_string(i);
        // Inverted kittens are called cat-free, so that the SVM has false alarms to learn from.
        cv::Mat(i % 3 == 0 ? cv::Mat(255 - small) : small).copyTo(scene.grey({100, 80, 100, 75}));
        if (i % 3 != 0) {
            scene.cats.push_back({.head = {}, .body = Box{118, 91, 200, 139}});
        }
    }
    const ModelData builtIn = readModel(FCTF_MODEL);
    KeptLevels kept{{"screen", ""}, {"network", ""}, {"belly", ""}, {"head", ""}, *builtIn.sections.find("body")};
    Checkpoint none;
    const auto silent = [](const std::string&, double) {};
    const ModelData model = train(scenes, parseRecipe("body_svm.views = 150", "small"), 1, kept, silent, none);
    ASSERT_TRUE(model.has("body-svm"));
    const Model ready(std::make_shared<Hierarchy>(model));
    const auto svmOn = [&](const Scene& scene) {
        Pyramid pyramid;
        pyramid.build(scene.view());
        return findCandidates(ready.hierarchy(), {pyramid}).at(0).evidence["body-svm"].value_or(NAN);
    };
    EXPECT_GT(svmOn(scenes[1]), svmOn(scenes[0]) + 0.5);
    EXPECT_EQ(catsIn(scenes[1].grey, {}, ready).size(), 1U);

    std::erase_if(scenes, [](const Scene& scene) { return !scene.cats.empty(); });
    EXPECT_THAT([&] { train(scenes, loadRecipe("default"), 1, kept, silent, none); }, failsWith("body_left"));
}

TEST(Body, AMapThatTheNetworkLacksIsRefused) {
    ModelData model = readModel(FCTF_MODEL);
    BodyLevel level = model.get(kBodySection);
    level.descriptorMap = static_cast<std::uint16_t>(level.layers.size() + 1);
    model.set(kBodySection, level);
    EXPECT_THAT([&] { decodeModel(encodeModel(model), "tom.fctf"); }, failsWith("tom.fctf", "\"body\" is not valid"));
}

} // namespace
} // namespace fctf::test
