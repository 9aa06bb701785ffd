#include "evaluation/scoring.h"
#include "files.h"
#include "labels/fit.h"
#include "support/checks.h"
#include "support/pictures.h"
#include "write_file.h"

namespace fctf::test {
namespace {

class Labels : public testing::Test {
protected:
    std::vector<LabelledPicture> read(const std::string& text) {
        writeFile(folder_ / "labels.csv", text);
        return readLabels(folder_ / "labels.csv");
    }

    TempFolder folder_;
};

TEST_F(Labels, HoldTiltsAndSequencesAndAreWrittenAsTheyAreRead) {
    const std::vector<LabelledPicture> pictures = read("image,head_x,head_y,head_radius,tilt,sequence\n"
                                                       "=a.jpg,1,2,3,350,\n=a.jpg,4,5,6,,\"hall, \"\"2\"\"\"\nb;c.jpg");
    ASSERT_EQ(pictures.size(), 2U);
    EXPECT_EQ(pictures[0].cats[0].tilt, -10);
    EXPECT_EQ(pictures[0].cats[1].tilt, std::nullopt);
    EXPECT_EQ(pictures[0].sequence, "hall, \"2\"");
    writeLabels(folder_ / "copy.csv", pictures);
    EXPECT_TRUE(readLabels(folder_ / "copy.csv") == pictures);
    EXPECT_THAT(readFile(folder_ / "copy.csv", 1000), testing::HasSubstr("\n./=a.jpg,"));
    EXPECT_THAT([&] { read("image,head_x,head_y,head_radius,tilt\na,1,2,3,left"); }, failsWith("line 2", "degrees"));
    EXPECT_THAT([&] { read("image,head_x,head_y,head_radius,sequence\na,,,,x\na,,,,y"); },
                failsWith("line 3", "only one"));
}

TEST_F(Labels, ACatHasAHeadABodyOrBoth) {
    const std::string header = "image,body_left,body_top,body_right,body_bottom,belly_x,belly_y,name";
    const std::vector<LabelledPicture> pictures =
        read(header + ",head_x,head_y,head_radius\na,1,2,30,40,5,6,Tom\na,1,2,30,40,,,,7,8,9\na,,,,,,,,7,8,9\nb");
    const Box body{1, 2, 30, 40};
    const std::vector<LabelledPicture> expected{{folder_ / "a",
                                                 {{.head = {}, .belly = Point{5, 6}, .body = body, .name = "Tom"},
                                                  {.head = {{7, 8}, 9}, .body = body},
                                                  {.head = {{7, 8}, 9}}}},
                                                {folder_ / "b", {}}};
    EXPECT_TRUE(pictures == expected);
    writeLabels(folder_ / "copy.csv", pictures);
    EXPECT_TRUE(readLabels(folder_ / "copy.csv") == expected);
    EXPECT_THAT([&] { read(header + "\na,1,2,30"); }, failsWith("line 2", "body_bottom"));
    EXPECT_THAT([&] { read(header + "\na,50,60,30,40"); }, failsWith("line 2", "-20 wide"));
    EXPECT_THAT([&] { read(header + "\na,0.1,0.1,0.5,0.5"); }, failsWith("line 2", "in pixels"));
    EXPECT_THAT([&] { read("image,body_left,body_top\na"); }, failsWith("no column body_right"));
    EXPECT_THAT([&] { read("image,xmin,ymin\na,1,2"); }, failsWith("needs the columns"));
    EXPECT_NO_THROW(checkFit(read(header + "\na,110,110,130,140,120,120")[0], {200, 200}));
    EXPECT_THAT([&] { checkFit(read(header + "\na,110,110,130,140")[0], {99, 99}); }, failsWith("body lies outside"));
}

TEST_F(Labels, AnyNameIsReadBackAndNoneIsAFormula) {
    for (const std::string name : {"=cmd()", "'=1", "+a", "-a", "@a", "'tis", "a\\b", "a, \"b\"", "a\nb"}) {
        const std::vector<LabelledPicture> pictures{
            {folder_ / (name + " "), {{.head = {{1, 2}, 3}, .name = name}}, name}};
        writeFile(pictures[0].file, "");
        writeLabels(folder_ / "labels.csv", pictures);
        EXPECT_TRUE(readLabels(folder_ / "labels.csv") == pictures) << name;
        EXPECT_THAT(readFile(folder_ / "labels.csv", 1000), testing::Not(testing::ContainsRegex("[,\n]\"?[-=+@]")));
    }
}

TEST_F(Labels, FindAPictureHoweverItsAccentsAreSpelled) {
    writeFile(folder_ / "\xC3\xA9.png", "");
    EXPECT_EQ(read("image,head_x,head_y,head_radius\ne\xCC\x81.png")[0].file, folder_ / "\xC3\xA9.png");
}

TEST_F(Labels, ReadTheSameHoweverTheyWereSaved) {
    const std::vector<LabelledPicture> expected{
        {folder_ / "cats/a, b.jpg", {{{{10.5, 20}, 5}, Point{11, 30.25}}, {{{1, 2}, 3}, std::nullopt, true}}},
        {folder_ / "r\xC3\xA9union.png", {}}};
    for (const char* text : {
             "image,head_x,head_y,head_radius,belly_x,belly_y,ignore\n\"cats/a, b.jpg\",10.5,20,5,11,30.25,\n"
             "r\xC3\xA9union.png,,,,,,\n\"cats/a, b.jpg\",1,2,3,,,1\n",
             "\xEF\xBB\xBFImage;Head X;HEAD_Y;head_radius;belly_x;belly_y;ignore\r\ncats\\a, "
             "b.jpg;10,5;20;5;11;30,25;FALSE\r\n"
             ";;;;;;\r\n\r\nr\xC3\xA9union.png\r\n./cats/a, b.jpg; 1 ;2;3;;;TRUE",
             "My cats\r\rnote\tignore\tbelly_y\tbelly_x\thead_radius\thead_y\thead_x\timage\r"
             "\"two\nlines\"\t0\t30.25\t11\t5\t+20\t1.05e1\tcats/a, b.jpg\r\t1\t\t\t3\t2\t1\tcats/a, "
             "b.jpg\r\t\t\t\t\t\t\tr\xC3\xA9union.png\r",
         }) {
        EXPECT_TRUE(read(text) == expected) << text;
    }
}

TEST_F(Labels, ABadRowNamesItsLineAndCause) {
    for (const auto& mistake : {std::pair{"a.jpg,1,2,", "head_radius is \"\""},
                                {"a.jpg,1,two,3", "head_y is \"two\""},
                                {"a.jpg,1,nan,3", "head_y is \"nan\""},
                                {"a.jpg,1,2,0.2", "in pixels"},
                                {"a.jpg,1,2,3,4", "belly_y"},
                                {"a.jpg,1,2,3,,,maybe", "ignore is \"maybe\""},
                                {"a.jpg,1,5,2,5,3,5,4,5", "more fields"},
                                {"a.jpg,,,,,,1", "neither a head nor a body"},
                                {"a.jpg,,,,4,5", "there is a belly"},
                                {",1,2,3", "image column is empty"}}) {
        EXPECT_THAT(
            [&] {
                read(std::string("image,head_x,head_y,head_radius,belly_x,belly_y,ignore\r\n\r\n") + mistake.first +
                     "\r\nb.jpg\r\n");
            },
            failsWith("labels.csv: line 3: ", mistake.second));
    }
}

TEST_F(Labels, ABadHeaderSaysWhatIsMissing) {
    EXPECT_THAT([&] { read(""); }, failsWith("labels.csv: no header row"));
    EXPECT_THAT([&] { read("image,head_x,head_y\n"); }, failsWith("no column head_radius"));
    EXPECT_THAT([&] { read("image,head_x,head_x\n"); }, failsWith("head_x twice"));
    EXPECT_THAT([&] { read("image,head_x,head_y,head_radius\n"); }, failsWith("no pictures"));
}

const Label kCat{{{100, 100}, 20}, Point{100, 140}};

TEST(Scoring, CriteriaDifferInTheirTolerance) {
    const auto hits = [](const Cat& alarm, Criterion criterion) {
        return matchAlarms({alarm}, std::array{kCat}, criterion)[0].cat.has_value();
    };
    EXPECT_TRUE(hits({{{119, 100}, 20}, {100, 179}}, Criterion::Pose));
    EXPECT_FALSE(hits({{{121, 100}, 20}, {100, 140}}, Criterion::Pose));
    EXPECT_FALSE(hits({{{100, 100}, 20}, {100, 181}}, Criterion::Pose));
    EXPECT_FALSE(hits({{{100, 100}, 31}, {100, 140}}, Criterion::PoseLoose));
    EXPECT_TRUE(hits({{{139, 100}, 20}, {100, 219}}, Criterion::PoseLoose));
    EXPECT_TRUE(hits({{{100, 100}, 20}, {900, 900}}, Criterion::Head));
}

const Label kWholeCat{.head = {}, .belly = Point{50, 50}, .body = Box{0, 0, 100, 100}};

Cat boxed(double left, double score = 1) {
    return {.head = {{900, 900}, 9}, .belly = {50, 60}, .score = score, .body = {left, 0, left + 100, 100}};
}

TEST(Scoring, ABodyNeedsHalfOfTheUnionAndPresenceOnlyTheMiddle) {
    const auto hits = [](double left, Criterion criterion) {
        return matchAlarms({boxed(left)}, std::array{kWholeCat}, criterion)[0].cat.has_value();
    };
    EXPECT_TRUE(hits(33, Criterion::Body));
    EXPECT_FALSE(hits(34, Criterion::Body));
    EXPECT_TRUE(hits(50, Criterion::Presence));
    EXPECT_FALSE(hits(51, Criterion::Presence));
    Label ignored = kWholeCat;
    ignored.ignore = true;
    const std::vector<ScoredPicture> pictures{{{kWholeCat}, {boxed(0), boxed(1, 0.5)}}, {{ignored}, {boxed(45)}}};
    const Evaluation result = evaluate(pictures, Criterion::Body);
    EXPECT_EQ(result.recall, 1);
    EXPECT_EQ(result.falseAlarms, 0.5);
    EXPECT_THAT(result.errors(), testing::ElementsAre(testing::Field(&MedianError::value, 0.1)));
    // Where heads are sought, a cat without one is neither missed nor a false alarm.
    EXPECT_EQ(evaluate(pictures, Criterion::Head).cats, 0U);
    EXPECT_EQ(evaluate(pictures, Criterion::Head).falseAlarms, 0);
}

TEST(Scoring, TheLabelsChooseTheCriterionAndRefuseOneThatTheyCannotServe) {
    const std::vector<LabelledPicture> pictures{{"a", {kCat}, "", {2, 2}}, {"b", {kWholeCat}, "", {3, 3}}};
    const std::span all(pictures);
    EXPECT_EQ(criterionFor(all.first(1), ""), Criterion::Pose);
    EXPECT_EQ(criterionFor(all.last(1), ""), Criterion::Body);
    EXPECT_EQ(criterionFor(all.last(1), "presence"), Criterion::Presence);
    EXPECT_THAT([&] { criterionFor(all.first(1), "body"); }, failsWith("line 2 has no body"));
    EXPECT_THAT([&] { criterionFor(all.last(1), "head"); }, failsWith("line 3 has no head"));
    EXPECT_THAT([&] { criterionFor(all, ""); }, failsWith("line 3 has no head", "line 2 has no body"));
}

TEST(Scoring, ATiltsErrorCountsOnlyWhereBothHaveOne) {
    Label tilted = kCat;
    tilted.tilt = 170;
    const Cat level{kCat.head, {100, 140}, 1};
    const Cat turned{kCat.head, {100, 140}, 1, 0, -170};
    const std::vector<ScoredPicture> pictures{{{tilted}, {level}}, {{kCat}, {turned}}, {{tilted}, {turned}}};
    EXPECT_EQ(evaluate(std::span(pictures).first(2), Criterion::Pose).tiltError, std::nullopt);
    EXPECT_EQ(evaluate(pictures, Criterion::Pose).tiltError, 20);
}

TEST(Scoring, CountsRepeatsAsFalseAndIgnoredLabelsAsNothing) {
    const Cat hit{kCat.head, {100, 150}, 0.9};
    const Cat repeat{kCat.head, {100, 140}, 0.8};
    const Cat late{kCat.head, {100, 170}, 0.7};
    const std::vector<ScoredPicture> pictures{
        {{kCat}, {repeat, hit}}, {{kCat}, {late}}, {{{kCat.head, {}, true}}, {hit}}, {}};
    const Evaluation result = evaluate(pictures, Criterion::Pose);
    EXPECT_EQ(result.cats, 2U);
    EXPECT_THAT(result.recallAtRate, testing::ElementsAre(0.5, 0.5, 0.5, 0.5, 0.5, 1, 1));
    EXPECT_EQ(result.falseAlarms, 0.25);
    EXPECT_EQ(result.bellyError, 1.0);
    EXPECT_EQ(result.farBellyError, 1.0);
}

} // namespace
} // namespace fctf::test
