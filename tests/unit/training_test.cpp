#include <fctf/detector.h>

#include "evaluation/scoring.h"
#include "model/format.h"
#include "scenes/views.h"
#include "support/checks.h"
#include "support/toy_cats.h"
#include "training/envelope.h"
#include "training/trainer.h"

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

TEST(Training, TheSeedAloneDecidesTheModel) {
    EXPECT_TRUE(trainToy(1, 1) == readModel(kToyModelFile));
    EXPECT_FALSE(trainToy(2, 0).head == readModel(kToyModelFile).head);
}

TEST(Training, LevelsTrainSeparately) {
    EXPECT_TRUE(trainToy(1, 0, readModel(kToyModelFile).head) == readModel(kToyModelFile));
    const ModelData other = trainToy(2, 0, readModel(kToyModelFile).head);
    EXPECT_TRUE(other.head == readModel(kToyModelFile).head);
    EXPECT_FALSE(other.belly == readModel(kToyModelFile).belly);
}

TEST(Training, SaysWhenThereAreTooFewBellies) {
    EXPECT_THAT([] { train(toyScenes(2, 0), loadRecipe("quick"), 1, {}, {}); }, failsWith("at least two", "belly_x"));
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
    EXPECT_THAT(recipe.belly.frames, testing::ElementsAre(Frame::Belly));
    EXPECT_EQ(recipe.head.boosting.ferns, loadRecipe("default").head.boosting.ferns);
}

TEST(Recipes, MistakesNameTheFileTheLineAndTheCause) {
    for (const auto& mistake : {std::pair{"[head]\nfern = 8", "no setting \"fern\""},
                                {"[head]\nferns = 12", "multiple of 8"},
                                {"[head]\ndepth = 2.5", "whole number from 1 to 4"},
                                {"[head]\ntilt = '5'", "tilt must be a number"},
                                {"[belly]\nkinds = ['colour']", "\"grey-distance\""},
                                {"[belly]\nturn_edges = 1", "true or false"},
                                {"\nhead = 3", "[head]"},
                                {"[head]\nshrinkage = 0,3", ""}}) {
        EXPECT_THAT([&] { parseRecipe(mistake.first, "my.toml"); }, failsWith("my.toml: line 2: ", mistake.second));
    }
    EXPECT_THAT([] { loadRecipe("quik"); }, failsWith("quik: no such recipe"));
}

} // namespace
} // namespace fctf::test
