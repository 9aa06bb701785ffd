#include "archive.h"
#include "belly/belly_level.h"
#include "body/body_level.h"
#include "fuzz/targets.h"
#include "head/head_level.h"
#include "judges/body_svm.h"
#include "judges/decoys.h"
#include "judges/head_svm.h"
#include "model_format.h"
#include "recipe.h"
#include "support/pictures.h"

namespace fctf::test {
namespace {

NetworkLevel tinyNetwork() {
    NetworkLevel level{.layers = {}, .knowsTilt = 1, .bound = -100};
    const std::vector<LayerShape> shapes{{2, 2, kColumnBlock}, {2, 1, kColumnBlock}};
    for (const Convolution& layer : convolutionsOf(shapes)) {
        level.layers.push_back({layer.shape, std::vector<std::int8_t>(std::size_t{kColumnBlock} * layer.depth(), 3),
                                std::vector(kColumnBlock, 0.01F), std::vector(kColumnBlock, 0.1F)});
    }
    return level;
}

BodyLevel tinyBody() {
    BodyLevel level{.layers = {}, .gridMaps = {4, 3}, .descriptorMap = 4};
    level.ranges.fill({-1, 1});
    for (std::uint16_t map = 0; map < 4; ++map) {
        level.layers.push_back(
            {.stride = 2,
             .source = map,
             .weights = std::vector<std::int8_t>(map == 0 ? kColumnBlock : kColumnBlock * kColumnBlock, 2),
             .scales = std::vector(kColumnBlock, 0.02F),
             .biases = std::vector(kColumnBlock, 60.0F)});
    }
    return level;
}

// Small, so that a change often meets a field that matters, and letting every head through to the last level.
ModelData smallModel() {
    const ModelData builtIn = decodeModel(embeddedCatModel(), "the built-in model");
    HeadLevel head = builtIn.get(kHeadSection);
    head.cascade.resize(1);
    head.cascade[0].bound = kLowestBound;
    BellyLevel belly = builtIn.get(kBellySection);
    belly.cascade.resize(1);
    belly.envelope.resize(6);
    ModelData model;
    model.set(kHeadSection, head);
    model.set(kBellySection, belly);
    model.set(kCalibrationSection, builtIn.get(kCalibrationSection));
    return model;
}

} // namespace

std::vector<std::string> modelSeeds() {
    constexpr std::size_t kHeaderBytes = 20;
    std::vector models(6, smallModel());
    models[1].set(kScreenSection, tinyNetwork());
    models[1].set(kNetworkSection, tinyNetwork());
    models[2].set(kSvmSection, {std::vector<Slot>(1)});
    models[3].set(kDecoysSection, {std::vector<Descriptor>(1)});
    models[5].set(kBodySection, tinyBody());
    models[5].set(kBodySvmSection, {std::vector(kColumnBlock, 0.5F)});
    BellyLevel belly = models[4].get(kBellySection);
    belly.maps = MapKind::Binary;
    models[4].set(kBellySection, belly);
    belly.cascade[0].bound = kLowestBound;
    models[4].set(kHeadSection, {{.maps = MapKind::Binary}, {}, belly.cascade});
    std::vector<std::string> seeds{encodeModel(models[0])};
    for (const ModelData& model : models) {
        seeds.push_back(encodeModel(model).substr(kHeaderBytes));
    }
    return seeds;
}

std::vector<std::string> recipeSeeds() {
    return {loadRecipe("default").source, "base = \"paper-hb\"\nhead.ferns = 0x10\nsvm = {loss = 'rank', cost = 1e3}\n",
            "[network]\nlayers = [[4, 2, 16], [3, 1, 32]] # small\n[belly]\nkinds = [\"\"\"belly-offset\"\"\"]\n"};
}

std::vector<std::string> labelsSeeds() {
    return {"image,head_x,head_y,head_radius,belly_x,belly_y,tilt,ignore,sequence\na.jpg,98.5,94,36,125,130,-12,,\n"
            "a.jpg,210,60,20,,,,1,\n\"b, \"\"c\"\".jpg\",,,,,,,,hall\n",
            "image,body_left,body_top,body_right,body_bottom,belly_x,belly_y,name\na.jpg,1,2,30,40,9,9,'=Tom\n",
            "\xEF\xBB\xBFsep=;\r\nImage;Head X;Head Y;Head Radius;Ignore\r\ncats\\a.jpg;1,5;2e1;+3;TRUE\r\n"};
}

std::vector<std::string> importSeeds() {
    return {
        R"(<annotation><filename>a.jpg</filename><source><database>OXFORD</database></source>
<size><width>90</width><height>80</height></size><object><name>cat</name><difficult>0</difficult>
<bndbox><xmin>1</xmin><ymin>2</ymin><xmax>60</xmax><ymax>70</ymax></bndbox><part><name>head</name>
<bndbox><xmin>5</xmin><ymin>5</ymin><xmax>30</xmax><ymax>30</ymax></bndbox></part></object></annotation>)",
        "0 0.5 0.5 0.2 0.3\r\n1 0,5 0,5 0,2 0,3 0,4\n15 .1 .1 .5 .1 .6 .4 .5 .8 .1 .8\n",
        "9 175 160 239 162 199 199 149 121 137 78 166 93 281 101 312 96 296 133",
        R"({"images":[{"id":1,"file_name":"a.jpg","width":9,"height":8}],
"categories":[{"id":"c","name":"cat","keypoints":["left_eye","right_eye","belly"]},{"id":2,"name":"head"}],
"annotations":[{"id":1,"image_id":1,"category_id":"c","bbox":[1,1,6,6],"segmentation":[[1,1,6,1,6,6]],
"keypoints":[2,2,2,4,2,2,4,5,1]},{"image_id":1,"category_id":2,"bbox":[1,1,3,3],"iscrowd":true,
"segmentation":{"size":[8,9],"counts":"9350O1"}},{"image_id":1,"category_id":"c","bbox":[0,0,9,8],
"segmentation":{"size":[8,9],"counts":[9,3,5,3]}}]})",
        R"({"imagePath":"a.jpg","imageWidth":90,"imageHeight":80,"flags":{"cat":true},"shapes":[
{"label":"cat","shape_type":"mask","points":[[1,1],[2,1]],"mask":"UDUgMiAxIDI1NQoA/w=="},
{"label":"head","shape_type":"circle","points":[[20,20],[30,20]],"group_id":1},
{"label":"cat","shape_type":"polygon","points":[[1,1],[60,1],[60,60]],"group_id":1},
{"label":"eyes","shape_type":"line","points":[[15,20],[25,21]]},
{"label":"belly","shape_type":"point","points":[[40,40]],"group_id":null}]})",
        R"({"image":"a.jpg","width":90,"height":80,"cats":[{"score":0.9,"head":{"x":1,"y":2,"radius":3},
"belly":{"x":4,"y":5},"body":{"left":0,"top":0,"right":9,"bottom":9},"tilt":-4.2}]} {"image":"b.jpg","cats":[]})"};
}

std::vector<std::string> pictureSeeds() {
    std::vector<std::string> seeds;
    for (const auto& [kind, file] : everyKindOfPicture({9, 7})) {
        seeds.push_back(file);
    }
    return seeds;
}

} // namespace fctf::test
