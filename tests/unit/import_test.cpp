#include <opencv2/imgproc.hpp>

#include "importing/importer.h"
#include "pictures/pictures.h"
#include "support/checks.h"
#include "support/pictures.h"
#include "support/toy_cats.h"
#include "write_file.h"

namespace fctf::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

auto isLabel(const Label& expected, double pixels = 1e-3) {
    return testing::Truly([=](const Label& cat) {
        const Box body = cat.body.value_or(Box());
        const Box wanted = expected.body.value_or(Box());
        return distance({body.left, body.top}, {wanted.left, wanted.top}) <= pixels &&
               distance({body.right, body.bottom}, {wanted.right, wanted.bottom}) <= pixels &&
               distance(cat.head.centre, expected.head.centre) <= pixels &&
               std::abs(cat.head.radius - expected.head.radius) <= pixels &&
               distance(cat.belly.value_or(Point{-9, -9}), expected.belly.value_or(Point{-9, -9})) <= pixels &&
               std::abs(cat.tilt.value_or(999) - expected.tilt.value_or(999)) < 0.1 && cat.ignore == expected.ignore;
    });
}

class Import : public testing::Test {
protected:
    Import() { picture("images/a.jpg", toyFrame({200, 160}, {kHead})); }

    std::filesystem::path place(const std::string& name) {
        std::filesystem::create_directories((folder_ / name).parent_path());
        return folder_ / name;
    }
    void picture(const std::string& name, const cv::Mat& pixels) { writePicture(place(name), pixels); }

    std::optional<LabelledPicture> read(const std::string& name, const std::string& text) {
        writeFile(place(name), text);
        const Annotation annotation = readAnnotations(folder_ / name).at(0);
        const std::filesystem::path file = pictureOf(annotation, options_);
        const std::optional<std::vector<Label>> found = importCats(annotation, file, options_);
        return found ? std::optional(LabelledPicture{file, *found}) : std::nullopt;
    }
    std::vector<Label> cats(const std::string& name, const std::string& text) {
        const LabelledPicture picture = read(name, text).value_or(LabelledPicture());
        EXPECT_EQ(picture.file, folder_ / "images/a.jpg");
        return picture.cats;
    }

    static std::string voc(const std::string& database, const std::string& objects) {
        return "<annotation><filename>a.jpg</filename><source><database>" + database +
               "</database></source><size><width>200</width><height>160</height></size>" + objects + "</annotation>";
    }
    static std::string object(const std::string& name, const std::string& more = "") {
        return "<object><name>" + name +
               "</name><bndbox><xmin>41</xmin><ymin> 21.0 </ymin><xmax>100</xmax><ymax>70</ymax></bndbox>" + more +
               "</object>";
    }
    static std::string coco(const std::string& annotations) {
        return R"({"images": [{"id": 7, "file_name": "a.jpg", "width": 200, "height": 160}],
            "categories": [{"id": 1, "name": "Cat Head"}, {"id": 3, "name": "dog"},
            {"id": 2, "name": "cat", "keypoints": ["left_eye", "nose", "right_eye"]}], "annotations": [)" +
               annotations + "]}";
    }
    static std::string labelMe(const std::string& shapes) {
        return R"({"imagePath": "..\\images\\a.jpg", "imageData": null, "shapes": [)" + shapes + "]}";
    }

    static constexpr Circle kHead{{70, 45}, 27.5};
    static constexpr Box kBox{40, 20, 100, 70};
    static constexpr const char* kCocoHead = R"({"image_id": 7, "category_id": 1, "bbox": [40, 20, 60, 50]})";
    TempFolder folder_;
    ImportOptions options_;
};

TEST_F(Import, OxfordsBoxIsTheHeadAndItsTrimapGivesTheBodyAndBelly) {
    cv::Mat trimap(160, 200, CV_8U, 2);
    trimap({100, 80, 20, 40}) = 1;
    trimap({120, 80, 40, 40}) = 3;
    picture("annotations/trimaps/a.png", trimap);
    EXPECT_THAT(cats("annotations/xmls/a.xml", voc("OXFORD-IIIT Pet Dataset", object("cat"))),
                ElementsAre(isLabel({kHead, Point{125, 100}, false, {}, Box{100, 80, 140, 120}})));
    EXPECT_THAT(cats("annotations/xmls/a.xml", voc("OXFORD-IIIT Pet Dataset", object("dog"))), IsEmpty());
    picture("annotations/trimaps/a.png", trimap * 80);
    EXPECT_THAT([&] { cats("annotations/xmls/a.xml", voc("OXFORD", object("cat"))); },
                failsWith("a.xml: ", "a.png is not a trimap"));
}

TEST_F(Import, AWholeCatIsABody) {
    const std::string whole = voc("The VOC2007 Database", object("cat"));
    EXPECT_THAT(cats("Annotations/a.xml", whole), ElementsAre(isLabel({.head = {}, .body = kBox})));
    EXPECT_THAT(cats("Annotations/a.xml", voc("", object("cat", "<difficult>1</difficult>"))),
                ElementsAre(isLabel({.head = {}, .ignore = true, .body = kBox})));
    options_.headFinder = toyModel();
    EXPECT_THAT(cats("Annotations/a.xml", whole),
                ElementsAre(testing::Field(&Label::head, testing::Truly([](const Circle& head) {
                    return Tolerance{1.1, 0.1}.heads(head, kHead);
                }))));
    options_ = {.vocabulary = {{"CAT"}, {}}};
    EXPECT_THAT(cats("Annotations/a.xml", whole), ElementsAre(isLabel({kHead})));
}

TEST_F(Import, APersonsHeadIsNoCatsAndADifficultOneIsIgnored) {
    const std::string part =
        "<part><name>head</name><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>9</xmax><ymax>9</ymax></bndbox></part>";
    EXPECT_THAT(cats("a.xml", voc("", object("person", part) + object("head", "<difficult>1</difficult>"))),
                ElementsAre(isLabel({kHead, {}, true})));
}

TEST_F(Import, LandmarksGiveTheSameHeadHoweverItIsTurned) {
    const std::vector<Point> points{{-16, 0},   {16, 0},   {0, 20},   {-34, -18}, {-40, -42},
                                    {-16, -32}, {16, -32}, {40, -42}, {34, -18}};
    for (const double degrees : {0.0, 30.0, -120.0}) {
        const Similarity turn{.degrees = degrees};
        std::string text = "9 ";
        for (const Point& point : points) {
            text += cv::format("%f %f ", 100 + turn(point).x, 80 + turn(point).y);
        }
        const Point middle = turn(Point{0, -8.6});
        EXPECT_THAT(cats("images/a.jpg.cat", text),
                    ElementsAre(isLabel({{{100 + middle.x, 80 + middle.y}, 39.27}, {}, false, degrees}, 0.01)));
    }
}

// The run-length masks are of x from 100 to 140 and y from 60 to 100; pycocotools wrote the second.
TEST_F(Import, CocoMasksOfEveryKindGiveTheBelly) {
    std::string runs = "[16060";
    for (int column = 0; column < 40; ++column) {
        runs += column < 39 ? ",40,120" : ",40,9660]";
    }
    for (const std::string& mask :
         {std::string("[[100,60,120,60,120,100,100,100],[120,100,140,100,140,60,120,60]]"),
          R"({"size": [160, 200], "counts": )" + runs + "}",
          std::string(R"({"size": [160, 200], "counts": "le?X1h3)" + std::string(77, '0') + R"(TZ9"})")}) {
        const std::string body =
            R"({"image_id": 7, "category_id": 2, "bbox": [30, 10, 130, 120],
                "keypoints": [80,50,2, 0,0,0, 60,30,1], "segmentation": )" +
            mask + "},";
        EXPECT_THAT(cats("annotations/set.json", coco(body + kCocoHead)),
                    ElementsAre(isLabel({kHead, Point{120, 80}, false, 45, Box{30, 10, 160, 130}})))
            << mask;
        EXPECT_THAT(cats("annotations/set.json", coco(body.substr(0, body.size() - 1))),
                    ElementsAre(isLabel({{}, Point{120, 80}, false, {}, Box{30, 10, 160, 130}})));
    }
    EXPECT_THAT(cats("annotations/set.json", coco(R"({"image_id": 7, "category_id": 3, "bbox": []})")), IsEmpty());
}

TEST_F(Import, LabelMePairsPartsByGroupAndThenByNearness) {
    const auto point = [](int x, const char* group) {
        return cv::format(R"({"label": "belly", "shape_type": "point", "group_id": %s, "points": [[%d, 90]]},)", group,
                          x);
    };
    const std::string heads =
        R"({"label": "cat", "shape_type": "circle", "group_id": 1, "points": [[50, 40], [53, 44]]},
        {"label": "Head", "shape_type": "rectangle", "group_id": 2, "points": [[160, 50], [140, 30]]},
        {"label": "eyes", "shape_type": "line", "points": [[155, 35], [145, 45]]})";
    EXPECT_THAT(
        cats("marks/a.json", labelMe(point(140, "null") + point(60, "null") + heads)),
        ElementsAre(isLabel({{{50, 40}, 5}, Point{60, 90}}), isLabel({{{150, 40}, 10}, Point{140, 90}, false, -45})));
    EXPECT_EQ(cats("marks/a.json", labelMe(point(140, "1") + heads)).at(0).belly, (Point{140, 90}));
}

TEST_F(Import, LabelMePolygonsOfOneGroupAreOneCat) {
    const auto piece = [](int x) {
        return cv::format(R"({"label": "cat", "group_id": 1, "points": [[%d, 80], [%d, 80], [%d, 100], [%d, 100]]},)",
                          x, x + 20, x + 20, x);
    };
    const std::string head = R"({"label": "ignore", "group_id": 1, "points": [[40, 20], [100, 70]],
                                 "shape_type": "rectangle"})";
    EXPECT_THAT(cats("marks/a.json", labelMe(piece(20) + piece(100) + head)),
                ElementsAre(isLabel({kHead, Point{70, 90}, true, {}, Box{20, 80, 120, 100}})));
}

TEST_F(Import, ACrowdIsIgnoredButNotTheHeadsInIt) {
    const std::string crowd = R"({"image_id": 7, "category_id": 2, "bbox": [-5, 0, 300, 99], "iscrowd": 1},)";
    EXPECT_THAT(cats("annotations/set.json", coco(crowd + kCocoHead)),
                ElementsAre(isLabel({kHead}), isLabel({.head = {}, .ignore = true, .body = Box{0, 0, 200, 99}})));
}

// The mask is a PGM of two pixels, of which the second is set.
TEST_F(Import, ALabelMeMaskGivesABellyAndNoTilt) {
    const std::string mask =
        R"(, "shape_type": "mask", "points": [[60, 40], [61, 41]], "mask": "UDUgMiAxIDI1NQoA/w=="})";
    EXPECT_THAT(cats("marks/a.json", labelMe(R"({"label": "cat")" + mask)),
                ElementsAre(isLabel({.head = {}, .belly = Point{61.5, 40.5}, .body = Box{60, 40, 62, 42}})));
    EXPECT_THAT(cats("marks/a.json", labelMe(R"({"label": "head")" + mask)), ElementsAre(isLabel({{{61, 41}, 1}})));
}

TEST_F(Import, ACatThatIsNotDrawnIsNeverBackground) {
    const auto flagged = [](const std::string& flags) { return labelMe("").insert(1, R"("flags": )" + flags + ","); };
    EXPECT_FALSE(read("marks/a.json", flagged(R"({"Cat": true, "dog": false})")));
    EXPECT_THAT(cats("marks/a.json", flagged(R"({"cat": false, "dog": true})")), IsEmpty());
    EXPECT_THAT(cats("marks/a.json", flagged("null")), IsEmpty());
    for (const char* shape : {R"({"label": "cat", "shape_type": "point", "points": [[9, 9]]})",
                              R"({"label": "cat", "shape_type": "line", "points": [[9, 9], [90, 90]]})",
                              R"({"label": "belly", "shape_type": "point", "points": [[9, 9]]})"}) {
        EXPECT_FALSE(read("marks/a.json", labelMe(shape))) << shape;
    }
}

TEST_F(Import, AnAnnotationIsNeverItsOwnPicture) {
    for (const std::string name : {"b.json", "", "b"}) {
        EXPECT_THAT([&] { read("b.json", R"({"imageData": "AAAA", "shapes": [], "imagePath": ")" + name + "\"}"); },
                    failsWith("b.json: its picture", "is not a file"));
    }
    EXPECT_THAT(cats("images/a.json", R"({"imageData": "AAAA", "shapes": [], "imagePath": "a.json"})"), IsEmpty());
}

TEST_F(Import, YoloGivesBoxesAndOutlines) {
    writeFile(place("classes.txt"), "\xEF\xBB\xBF"
                                    "dog\r\nCat\r\ncat head\r\n\r\n");
    for (const char* text : {"1 .35 .28125 .3 .3125", "0 .5 .5 .1 .1\r\n\r\n1.0\t0,35  2.8125e-1 0,3 0,3125 0,9\r\n",
                             "1 .2 .125 .5 .125 .5 .4375 .2 .4375\n"}) {
        EXPECT_THAT(cats("labels/a.txt", text), ElementsAre(isLabel({.head = {}, .body = kBox}))) << text;
    }
    EXPECT_THAT(cats("labels/a.txt", "1 .2 .125 .3 .125 .5 .125 .5 .4375 .2 .4375\n2 .35 .28125 .3 .3125"),
                ElementsAre(isLabel({kHead, Point{70, 45}, false, {}, kBox})));
    EXPECT_THAT(cats("images/a.txt", "1 .35 .28125 .3 .3125 0.2"),
                ElementsAre(isLabel({.head = {}, .ignore = true, .body = kBox})));
    EXPECT_THAT(cats("labels/a.txt", ""), IsEmpty());
    EXPECT_THAT([&] { read("labels/a.txt", "\n3 .5 .5 .1 .1"); }, failsWith("a.txt: line 2: ", "names no class 3"));
    EXPECT_THAT([&] { read("labels/a.txt", "1 70 45 60 50"); }, failsWith("line 1", "fractions"));
    picture("images/a.PNG", toyFrame({200, 160}, {}));
    EXPECT_THAT([&] { read("labels/a.txt", ""); }, failsWith("a.jpg or ", "a.PNG"));
}

TEST_F(Import, YolosClassesAreNamedByTheNearestListOrByTheirNumbers) {
    const std::string box = "1 .35 .28125 .3 .3125";
    const auto isTheCat = ElementsAre(isLabel({.head = {}, .body = kBox}));
    options_.vocabulary.bodies = {"1"};
    EXPECT_THAT(cats("labels/a.txt", box), isTheCat);
    options_ = {};
    writeFile(place("obj.names"), "\ncat\n");
    EXPECT_THAT(cats("labels/a.txt", box), isTheCat);
    for (const char* names :
         {"nc: 2\nnames: ['dog', cat]", "names:\n  1: cat # mine\n  0: dog", "names:\n- a\n- cat"}) {
        writeFile(place("data.yaml"), names);
        EXPECT_THAT(cats("labels/a.txt", box), isTheCat) << names;
    }
    writeFile(place("data.yaml"), "kpt_shape: [2, 3]\nnames: [dog, cat]");
    EXPECT_THAT(cats("labels/a.txt", box + " .9 .9 2 0 0 0"), isTheCat);
    writeFile(place("data.yaml"), "names: [dog");
    EXPECT_THAT([&] { read("labels/a.txt", box); }, failsWith("data.yaml does not list"));
}

TEST_F(Import, ANamesakeIsTakenOnlyIfThePicturesFolderIsGone) {
    const std::string text = R"({"images": [{"id": 1, "file_name": "day/a.jpg", "width": null}],
                                 "categories": [], "annotations": []})";
    EXPECT_THAT(cats("set.json", text), IsEmpty());
    place("day/other.jpg");
    EXPECT_THAT([&] { cats("set.json", text); }, failsWith("day/a.jpg"));
    EXPECT_THAT(cats("a.xml", "<annotation><filename>old name.jpg</filename></annotation>"), IsEmpty());
}

TEST_F(Import, WeakAlarmsOfTheDetectorAreIgnored) {
    const auto alarm = [](double score) {
        return cv::format(
            R"({"score": %g, "head": {"x": 70, "y": 45, "radius": 27.5}, "belly": {"x": 1, "y": 2}, "tilt": -4})",
            score);
    };
    EXPECT_THAT(cats("found.jsonl", "\xEF\xBB\xBF"
                                    R"({"image": "images/a.jpg", "cats": [)" +
                                        alarm(0.9) + "," + alarm(0.2) + "]}\r\n\r\n"),
                ElementsAre(isLabel({kHead, Point{1, 2}, false, -4}), isLabel({kHead, Point{1, 2}, true, -4})));
}

TEST_F(Import, AGuessedHeadIsNoHead) {
    const auto found = [](const char* seen) {
        return cv::format(R"({"image": "images/a.jpg", "cats": [{"head": {"x": 70, "y": 45, "radius": 27.5, "seen": %s},
            "body": {"left": 40, "top": 20, "right": 100, "bottom": 70}}]})",
                          seen);
    };
    EXPECT_THAT(cats("found.jsonl", found("true")), ElementsAre(isLabel({.head = kHead, .body = kBox})));
    EXPECT_THAT(cats("found.txt", found("false")), ElementsAre(isLabel({.head = {}, .body = kBox})));
}

TEST_F(Import, MistakesNameTheFileAndTheCause) {
    const auto masked = [](const std::string& counts) {
        return coco(
            R"({"image_id": 7, "category_id": 2, "bbox": [1, 1, 9, 9], "segmentation": {"size": [9, 9], "counts": )" +
            counts + "}}");
    };
    for (const auto& mistake : std::vector<std::array<std::string, 3>>{
             {"a.xml", "<annotation><object>", "not valid XML"},
             {"a.xml", "<svg/>", "not PASCAL VOC"},
             {"a.xml", voc("", "<object><name>head</name></object>"), "give a number"},
             {"c.xml", "<annotation><filename>b.jpg</filename></annotation>", "--images"},
             {"a.xml",
              "<annotation><filename>a.jpg</filename><size><width>160</width><height>200</height></size>" +
                  object("head") + "</annotation>",
              "EXIF"},
             {"a.jpg.cat", "9 1 2 3", "nine points"},
             {"a.json", "{\"images\": [", "parse error"},
             {"a.json", "[]", "not COCO"},
             {"a.json", "", "no pictures"},
             {"a.json", coco(R"({"image_id": 8, "category_id": 1, "bbox": [1, 1, 9, 9]})"), "image_id 8"},
             {"a.json", coco(R"({"image_id": 7, "category_id": 1, "bbox": [900, 1, 9, 9]})"), "outside"},
             {"a.json", coco(R"({"image_id": 7, "category_id": 1, "bbox": [1e99, 1, 9, 9]})"), "no place"},
             {"a.json", masked("[80, 80]"), "do not fit"},
             {"a.json", masked("\"~~\""), "damaged"},
             {"a.json", labelMe(R"({"label": "head", "shape_type": "circle", "points": [[1, 2]]})"),
              "number of points"},
             {"a.jsonl", R"({"frame": 0, "cats": []})", "of a video"}}) {
        EXPECT_THAT([&] { read(mistake[0], mistake[1]); }, failsWith(mistake[0] + ": ", mistake[2]));
    }
}

} // namespace
} // namespace fctf::test
