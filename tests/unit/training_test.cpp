#include <fctf/detector.h>

#include "evaluation/scoring.h"
#include "files.h"
#include "levels/belly_trainer.h"
#include "model_format.h"
#include "support/checks.h"
#include "support/pictures.h"
#include "support/toy_cats.h"
#include "trainer.h"
#include "views/views.h"
#include "write_file.h"

namespace fctf::test {
namespace {

TEST(Training, LearnsToFindThePosesInSyntheticScenes) {
    Detector detector(toyModel());
    std::vector<ScoredPicture> pictures;
    for (const Scene& scene : toyScenes(80, 1000)) {
        pictures.push_back({scene.cats, detector.detect(scene.view())});
    }
    const Evaluation result = evaluate(pictures, Criterion::Pose);
    EXPECT_GE(result.recall, 0.9);
    EXPECT_LE(result.falseAlarms, 0.1);
    EXPECT_LT(result.headError.value_or(1), 0.15);
    // A fixed guess is about 1.5 radii off.
    EXPECT_LT(result.bellyError.value_or(1), 0.4);
}

// With the SVM alone, the tilt is its regressor's.
TEST(Training, LearnsTheTiltOfTurnedHeads) {
    ModelData svmOnly = readModel(kToyModelFile);
    svmOnly.sections.erase("screen");
    svmOnly.sections.erase("network");
    for (const Model& model : {toyModel(), Model(std::make_shared<Hierarchy>(svmOnly))}) {
        Detector detector(model, {.threshold = 0});
        std::vector<ScoredPicture> pictures;
        for (const Scene& upright : toyScenes(40, 1000)) {
            const Similarity turn{.degrees = pictures.size() % 2 == 0 ? 25.0 : -25.0};
            const Scene scene = warp(upright, turn, turn.frameOf(upright));
            pictures.push_back({scene.cats, detector.detect(scene.view())});
        }
        const Evaluation result = evaluate(pictures, Criterion::Head);
        EXPECT_GE(result.recall, 0.8);
        EXPECT_LT(result.headError.value_or(1), 0.1);
        EXPECT_LT(result.tiltError.value_or(90), 8);
    }
}

TEST(Checkpoint, ADamagedFileHoldsNothing) {
    const TempFolder folder;
    Checkpoint(folder / "state").keep("head", "so far");
    EXPECT_EQ(Checkpoint(folder / "state").stateOf("head"), "so far");
    writeFile(folder / "state", readFile(folder / "state", 100).replace(12, 1, "?"));
    EXPECT_TRUE(Checkpoint(folder / "state").empty());
}

TEST(Split, KeepsASequenceTogether) {
    std::vector<Scene> scenes = toyScenes(60, 0);
    for (std::size_t i = 0; i < scenes.size(); ++i) {
        scenes[i].sequence = std::to_string(i % 6);
    }
    const Split split = splitScenes(scenes, 0.3, Seed(1));
    ASSERT_EQ(split.setAside.scenes.size(), 20U);
    for (const Scene* aside : split.setAside.scenes) {
        EXPECT_EQ(std::ranges::count(split.learning.scenes, aside->sequence, &Scene::sequence), 0);
    }
}

TEST(Training, TheSeedAloneDecidesTheModel) {
    EXPECT_TRUE(trainToy(1, 1) == readModel(kToyModelFile));
    EXPECT_FALSE(trainToy(2, 0).sections.at("head") == readModel(kToyModelFile).sections.at("head"));
}

TEST(Training, LevelsTrainSeparately) {
    const ModelData toy = readModel(kToyModelFile);
    const auto kept = [&](const char* tag) { return *toy.sections.find(tag); };
    EXPECT_TRUE(trainToy(1, 0, {kept("head"), kept("network")}) == toy);
    const ModelData other = trainToy(2, 0, {kept("head"), kept("screen"), kept("network"), {"svm", ""}});
    EXPECT_TRUE(*other.sections.find("head") == kept("head") && *other.sections.find("network") == kept("network"));
    EXPECT_FALSE(other.has("svm"));
    EXPECT_FALSE(*other.sections.find("belly") == kept("belly"));
}

TEST(Training, SaysWhenThereAreTooFewBellies) {
    EXPECT_THAT(
        [] {
            Checkpoint none;
            train(toyScenes(2, 0), loadRecipe("quick"), 1, {}, {}, none);
        },
        failsWith("at least two", "belly_x"));
}

TEST(Envelope, IsTheMirroredHullOfTheBelliesSeen) {
    const Circle head{{0, 0}, 10};
    const std::vector<Subject> cats{{nullptr, {head, Point{22, 2}}}, {nullptr, {head, Point{2, 32}}}};
    const std::vector<EnvelopeCell> envelope = envelopeOf(cats);
    const auto holds = [&](const BellyCell& cell) {
        return std::ranges::count(envelope, cell, &EnvelopeCell::cell) == 1;
    };
    EXPECT_TRUE(holds({4, 0}) && holds({-5, 0}) && holds({0, 6}) && holds({0, 3}));
    EXPECT_FALSE(holds({4, 6}) || holds({0, -2}) || holds({6, 0}));
}

TEST(Views, KeepTheirLabelsOnTheCat) {
    Scene photo{cv::Mat(200, 260, CV_8U, 60), {{{{90, 70}, 30}, Point{150, 120}}}};
    photo.grey({80, 60, 20, 20}) = 255;
    photo.grey({140, 110, 20, 20}) = 255;
    const Scene room{cv::Mat(100, 100, CV_8U, 60)};
    Collection collection;
    collection.add(photo);
    collection.add(room);
    for (int trial = 0; trial < 100; ++trial) {
        Random random(Seed(trial) / 0);
        const View view = viewOfBody(collection.cats[0], collection, random);
        if (view.scene.grey.cols < 2.5 * view.subject.head.radius) {
            continue; // A close-up has no body.
        }
        const double ground = cv::mean(view.scene.grey)[0];
        for (const Point& mark : {view.subject.head.centre, view.subject.belly.value_or(Point())}) {
            ASSERT_GT(view.scene.grey.at<std::uint8_t>(cvFloor(mark.y), cvFloor(mark.x)), ground + 15) << trial;
        }
    }
}

TEST(Recipes, AFileChangesOnlyWhatItNames) {
    const Recipe recipe = parseRecipe("[belly]\ndepth = 1\nshrinkage = 1\nframes = ['belly']", "dir/mine.toml");
    EXPECT_EQ(recipe.name, "mine");
    EXPECT_EQ(recipe.belly.boosting.depth, 1);
    EXPECT_EQ(recipe.belly.boosting.shrinkage, 1);
    EXPECT_THAT(recipe.belly.features.frames, testing::ElementsAre(Frame::Belly));
    EXPECT_EQ(recipe.head.boosting.ferns, loadRecipe("default").head.boosting.ferns);
}

TEST(Recipes, MistakesNameTheFileTheLineAndTheCause) {
    for (const auto& mistake : {std::pair{"[head]\nfern = 8", "no setting \"fern\""},
                                {"\nbase = 'slow'", "\"quick\""},
                                {"[belly]\nedges = 'binary'", "does not go with"},
                                {"[head]\ndepth = 2.5", "whole number from 1 to 4"},
                                {"[head]\ntilt = '5'", "tilt must be a number"},
                                {"[belly]\nkinds = ['colour']", "\"grey-distance\""},
                                {"[belly]\nturn_edges = 1", "true or false"},
                                {"[belly]\nframes = []", "must not be empty"},
                                {"[svm]\nloss = 'hinge'", "\"structured\""},
                                {"[svm]\ntransformations = 'mirror'", "must be a list"},
                                {"[network]\nlayers = [[4, 2]]", "[kernel, stride, outputs]"},
                                {"[network]\nlayers = [7]", "[kernel, stride, outputs]"},
                                {"[network]\nlayers = [[4, 2, 20]]", "multiple of 16"},
                                {"[network]\nlayers = [[3, 1, 16]]", "must be even"},
                                {"[network]\nlayers = [[100, 100, 16], [2, 2, 16]]", "at most 128"},
                                {"\nhead = 3", "[head]"},
                                {"[head]\nshrinkage = 0,3", ""}}) {
        EXPECT_THAT([&] { parseRecipe(mistake.first, "my.toml"); }, failsWith("my.toml: line 2: ", mistake.second));
    }
    EXPECT_THAT([] { loadRecipe("quik"); }, failsWith("quik: no such recipe"));
}

} // namespace
} // namespace fctf::test
