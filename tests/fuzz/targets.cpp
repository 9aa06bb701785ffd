#include "fuzz/targets.h"

#include <nlohmann/json.hpp>

#include <fctf/draw.h>
#include <fctf/json.h>
#include <fctf/opencv.h>
#include <fctf/stream.h>

#include "archive.h"
#include "importing/importer.h"
#include "inspection/descriptions.h"
#include "model_format.h"
#include "pictures/pictures.h"
#include "recipe.h"
#include "support/pictures.h"

namespace fctf::test {
namespace {

// A fuzzer cannot guess a checksum, so an input without a header is given the right one.
ModelData modelIn(const std::string& input) {
    Writer file{"FCTF\r\n\x1a\n"};
    file(kFormatVersion, static_cast<std::uint32_t>(input.size()), checksumOf(input));
    return decodeModel(input.starts_with("FCTF") ? input : file.bytes + input, "fuzz.fctf");
}

void readModel(const std::string& input) {
    const ModelData model = modelIn(input);
    CV_Assert(decodeModel(encodeModel(model), "again.fctf") == model);
    describe(model);
}

void checkSound(const Cat& cat) {
    CV_Assert(cat.score >= 0 && cat.score <= 1 && cat.head.radius > 0);
    CV_Assert(std::isfinite(cat.head.centre.x + cat.head.centre.y + cat.head.radius + cat.belly.x + cat.belly.y +
                            cat.tilt.value_or(0)));
}

// The picture and the options follow from the model's bytes, so that a case repeats.
void detectWithModel(const std::string& input) {
    const Model model(std::make_shared<Hierarchy>(modelIn(input)));
    Random random(Seed(checksumOf(input)) / 0);
    const int width = 1 + random.below(64);
    const int height = 1 + random.below(64);
    cv::Mat picture = (random.chance(0.5) ? noise : clutter)(width, height, 1).grey;
    const Options options{.threshold = 0, .minRadius = random.between(8, 20), .threads = 1};
    Detector detector(model, options);
    std::ranges::for_each(detect(detector, picture), checkSound);
    Stream stream(model, {options});
    for (int frame = 0; frame < 2; ++frame) {
        const FrameReport report = stream.process({.image = viewOf(picture)});
        std::ranges::for_each(report.cats, checkSound);
        CV_Assert(nlohmann::json::accept(toJson(report)));
        draw(report.cats, canvasOf(picture));
    }
}

void readRecipe(const std::string& input) {
    parseRecipe(input, "fuzz.toml");
}

void readLabels(const std::string& input) {
    describe(parseLabels(input, "fuzz.csv"));
}

void readImport(const std::string& input) {
    const char* name = input.starts_with('<')   ? "fuzz.xml"
                       : input.starts_with('9') ? "fuzz.jpg.cat"
                       : input.starts_with('0') ? "fuzz.txt"
                                                : "fuzz.json";
    for (const Annotation& annotation : parseAnnotations(input, name)) {
        assemble(annotation.shapes, {}, std::array{Cat{{{20, 20}, 10}, {}}});
    }
}

void readPicture(const std::string& input) {
    CV_Assert(decodePicture(input, Colours::Grey).type() == CV_8U);
}

} // namespace

const std::vector<FuzzTarget>& fuzzTargets() {
    static const std::vector<FuzzTarget> kTargets{
        {"model", readModel, modelSeeds},    {"detection", detectWithModel, modelSeeds},
        {"recipe", readRecipe, recipeSeeds}, {"labels", readLabels, labelsSeeds},
        {"import", readImport, importSeeds}, {"picture", readPicture, pictureSeeds}};
    return kTargets;
}

} // namespace fctf::test
