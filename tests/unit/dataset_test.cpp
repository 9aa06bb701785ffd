#include "evaluation/scoring.h"
#include "files.h"
#include "labels/labels.h"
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
                                {"a.jpg,,,,,,1", "no head to ignore"},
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

constexpr Label kCat{{{100, 100}, 20}, Point{100, 140}};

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
