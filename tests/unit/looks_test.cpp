#include <opencv2/imgproc.hpp>

#include <fctf/opencv.h>
#include <fctf/stream.h>

#include "learners/svm_problems.h"
#include "levels/lessons_trainer.h"
#include "model_format.h"
#include "pictures/pictures.h"
#include "support/checks.h"
#include "support/pictures.h"

namespace fctf::test {
namespace {

using testing::ElementsAre;
using Kind = Sight::Kind;

constexpr AdaptationRecipe kRecipe{.cost = 300, .strangers = 0.03};

/// Of length 1. With a `like`, it is about 0.8 like that.
Looks someLooks(Random& random, const Looks& like = Looks(kLooksSize)) {
    Looks looks = like;
    for (float& value : looks) {
        value += static_cast<float>(random.normal(0.047));
    }
    return unpacked(packed(looks));
}

class Lessons : public testing::Test {
protected:
    Lessons() {
        pyramid_.build(scene_.view());
        for (int i = 0; i < 200; ++i) {
            strangers_.cats.push_back(packed(someLooks(random_)));
        }
    }

    std::vector<Sight> sightsOf(const Looks& thing, Kind kind, double logOdds, const std::string& name = {}) {
        std::vector<Sight> sights(5, {kind, logOdds, name});
        for (Sight& sight : sights) {
            sight.looks = {someLooks(random_, thing), someLooks(random_, thing)};
            sight.scene = someLooks(random_, room_);
        }
        return sights;
    }

    double changeTo(const Looks& looks, const CorrectionLevel& level) {
        Candidate candidate{.pose = {}, .looks = looks, .sceneLooks = [&] { return someLooks(random_, room_); }};
        Correction(level).judge({pyramid_}, candidate);
        return candidate.evidence[kCorrectionSection.tag].value_or(0) - candidate.penalty;
    }

    Random random_{Seed(1)};
    StrangersLevel strangers_;
    Looks tom_ = someLooks(random_);
    Looks felix_ = someLooks(random_);
    Looks cushion_ = someLooks(random_);
    Looks room_ = someLooks(random_);
    Scene scene_ = noise(8, 8, 1);
    Pyramid pyramid_;
};

TEST_F(Lessons, ACorrectionMovesWhatItWasShownAndNothingElseAndKeepsEarlierLessons) {
    const CorrectionLevel first = trainCorrection(sightsOf(cushion_, Kind::Alarm, 4), strangers_, {}, kRecipe);
    const CorrectionLevel both = trainCorrection(sightsOf(tom_, Kind::Cat, -2), strangers_, first, kRecipe);
    EXPECT_EQ(changeTo(someLooks(random_, tom_), first), 0);
    EXPECT_GT(changeTo(someLooks(random_, tom_), both), 4);
    EXPECT_LT(changeTo(someLooks(random_, cushion_), both), -6);
    for (int i = 0; i < 100; ++i) {
        EXPECT_EQ(changeTo(someLooks(random_), both), 0);
    }
    room_ = someLooks(random_);
    EXPECT_EQ(changeTo(someLooks(random_, tom_), both), 0);
    EXPECT_LT(changeTo(someLooks(random_, cushion_), both), -6);
}

TEST_F(Lessons, ANameTaughtLaterJoinsTheEarlierOneAndFewStrangersGetEither) {
    const NamesLevel first = trainNames(sightsOf(tom_, Kind::Cat, 5, "Tom"), strangers_, {}, kRecipe);
    const Names both(trainNames(sightsOf(felix_, Kind::Cat, 5, "Felix"), strangers_, first, kRecipe));
    EXPECT_EQ(both.nameOf(someLooks(random_, tom_)), "Tom");
    EXPECT_EQ(both.nameOf(someLooks(random_, felix_)), "Felix");
    int named = 0;
    for (int i = 0; i < 1000; ++i) {
        named += both.nameOf(someLooks(random_)).empty() ? 0 : 1;
    }
    EXPECT_LT(named, 80);
}

TEST(MarginProblem, ChangesTheGivenWeightsNoMoreThanItsMarginsNeed) {
    const Eigen::Vector2f start(1, 7);
    svm::MarginProblem problem({{100, {{{0, Eigen::Vector2f(1, 0)}, 2}, {{0, Eigen::Vector2f(0.5, 0)}, 2}}}}, start);
    const svm::Weights change = svm::solve(problem, {.features = 2, .gap = 1e-4}).weights;
    EXPECT_NEAR(change(0, 0), 3, 1e-2);
    EXPECT_EQ(change(1, 0), 0);
}

TEST(Looks, DamagedLessonsAreRefused) {
    const ModelData builtIn = decodeModel(embeddedCatModel(), "");
    const auto with = [&](const auto& section, const auto& value, const char* without = "") {
        ModelData model = builtIn;
        model.set(section, value);
        model.sections.erase(without);
        return [model] { Hierarchy{model}; };
    };
    LooksLevel looks = builtIn.get(kLooksSection);
    looks.features.pop_back();
    EXPECT_THAT(with(kLooksSection, looks), failsWith("is not valid"));
    EXPECT_THAT(with(kCorrectionSection, CorrectionLevel{{{}, {}}, {1}}), failsWith("is not valid"));
    EXPECT_THAT(with(kNamesSection, NamesLevel{{{"Tom", {1}, 0, {}}}}), failsWith("is not valid"));
    EXPECT_THAT(with(kCorrectionSection, CorrectionLevel{{{}}, {1, 1}}, "looks"), failsWith("has no level that gives"));
}

cv::Mat photo(const char* name) {
    cv::Mat picture = readPicture(std::filesystem::path(FCTF_SAMPLE).replace_filename(name), Colours::Grey);
    cv::resize(picture, picture, {240, 180}, 0, 0, cv::INTER_AREA);
    return picture;
}

TEST(Looks, AreTheSameOnEveryInstructionSet) {
    const Scene scene{photo("kitten.jpg")};
    Pyramid pyramid;
    pyramid.build(scene.view());
    const Describer& describer = *Model::builtIn().hierarchy().describer;
    const Looks expected = describer.looksOf(pyramid, {40, 20, 300, 150});
    EXPECT_NEAR(scoreOf(expected, expected), 1, 1e-5);
    onEveryTarget([&] { EXPECT_EQ(describer.looksOf(pyramid, {40, 20, 300, 150}), expected); });
}

/// The ids that enter, when one cat shows for a second, then none for `gap` frames of 10 a second, and then another.
std::vector<int> entriesOf(const char* first, int gap, const char* second, int secondLeft) {
    Stream stream;
    std::vector<int> ids;
    for (int i = 0; i < 20 + gap; ++i) {
        cv::Mat frame(300, 720, CV_8U, cv::Scalar(120));
        if (i < 10 || i >= 10 + gap) {
            photo(i < 10 ? first : second).copyTo(frame({i < 10 ? 30 : secondLeft, 60, 240, 180}));
        }
        for (const Event& event : stream.process({viewOf(frame), i / 10.0}).events) {
            if (event.type == Event::Type::Enter) {
                ids.push_back(event.id);
            }
        }
    }
    return ids;
}

TEST(Looks, KeepTwoCatsFromSharingAnId) {
    EXPECT_THAT(entriesOf("chelsea.png", 20, "kitten.jpg", 30), ElementsAre(1, 2));
    EXPECT_THAT(entriesOf("kitten.jpg", 20, "kitten.jpg", 30), ElementsAre(1));
}

TEST(Looks, LetAHiddenCatComeOutElsewhere) {
    EXPECT_THAT(entriesOf("kitten.jpg", 60, "kitten.jpg", 450), ElementsAre(1));
    EXPECT_THAT(entriesOf("kitten.jpg", 60, "chelsea.png", 450), ElementsAre(1, 2));
}

TEST(Following, KeepsUpWithAWalkingCatAndFindsASecondSoon) {
    Stream stream;
    const cv::Mat walker = photo("kitten.jpg");
    int fresh = 0;
    std::optional<int> secondSeen;
    Box start;
    for (int i = 0; i < 60; ++i) {
        cv::Mat frame(300, 720, CV_8U, cv::Scalar(120));
        walker.copyTo(frame({20 + 2 * i, 60, 240, 180}));
        if (i >= 40) {
            photo("chelsea.png").copyTo(frame({470, 60, 240, 180}));
        }
        const FrameReport report = stream.process({viewOf(frame), i / 30.0});
        ASSERT_FALSE(report.cats.empty()) << i;
        start = i == 0 ? report.cats[0].body : start;
        EXPECT_NEAR(centreOf(report.cats[0].body).x, centreOf(start).x + 2 * i, 12) << i;
        fresh += report.fresh ? 1 : 0;
        secondSeen = !secondSeen && report.cats.size() == 2 ? i : secondSeen;
    }
    EXPECT_LT(fresh, 50);
    EXPECT_LE(secondSeen.value_or(60), 50);
}

} // namespace
} // namespace fctf::test
