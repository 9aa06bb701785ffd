#include <fstream>

#include <nlohmann/json.hpp>

#include <fctf/json.h>
#include <fctf/model.h>
#include <fctf/opencv.h>

#include "belly/belly_level.h"
#include "files.h"
#include "head/head_level.h"
#include "judges/decoys.h"
#include "judges/head_svm.h"
#include "model_format.h"
#include "pictures/pictures.h"
#include "support/checks.h"
#include "support/pictures.h"

namespace fctf::test {
namespace {

const std::filesystem::path kStored = std::filesystem::path(FCTF_FUZZ_CASES) / "../../stored";

/// A fault is a change to one section.
template <typename Value, typename Change> auto changing(const Section<Value>& section, Change change) {
    return [&section, change](ModelData& model) {
        Value value = model.get(section);
        change(value);
        model.set(section, value);
    };
}

ModelData smallModel() {
    ModelData model = readModel(kStored / "format-1.fctf");
    model.sections.erase("screen");
    changing(kHeadSection, [](HeadLevel& head) { head.cascade.resize(1); })(model);
    changing(kDecoysSection, [](DecoyList& decoys) { decoys.descriptors.resize(1); })(model);
    changing(kBellySection, [](BellyLevel& belly) {
        belly.cascade.resize(1);
        belly.envelope.resize(2);
    })(model);
    model.set(kSvmSection, {std::vector<Slot>(1)});
    model.set(kNetworkSection,
              {{{{2, 2, 16}, std::vector<std::int8_t>(64), std::vector<float>(16), std::vector<float>(16)}}});
    return model;
}

auto decoding(const std::string& bytes) {
    return [=] { decodeModel(bytes, "tom.fctf"); };
}

TEST(Format, TheShippedModelIsSmallAndCompiledIn) {
    const std::string bytes = readFile(FCTF_MODEL, 5'000'000);
    EXPECT_TRUE(bytes == embeddedCatModel());
    EXPECT_TRUE(decodeModel(encodeModel(readModel(FCTF_MODEL)), "again") == readModel(FCTF_MODEL));
}

// fctf 0.1.0 wrote the model, which has every level and was adapted, and gave these poses.
TEST(Format, AModelOfVersion1OpensWholeAndGivesTheSamePoses) {
    const ModelData stored = readModel(kStored / "format-1.fctf");
    EXPECT_EQ(stored.sections.size(), 8U);
    const nlohmann::json expected = nlohmann::json::parse(std::ifstream(kStored / "format-1.json"))["cats"];
    const Model rewritten(std::make_shared<Hierarchy>(decodeModel(encodeModel(stored), "rewritten")));
    for (const Model& model : {Model::load(kStored / "format-1.fctf"), rewritten}) {
        Detector detector(model, {.threshold = 0, .minRadius = 6});
        const std::vector<Cat> found = detect(detector, readPicture(FCTF_SAMPLE, Colours::Grey));
        nlohmann::json cats = nlohmann::json::parse(toJson(PictureReport{"", 0, 0, found}))["cats"];
        for (nlohmann::json& cat : cats) {
            cat.erase("body");
            cat["head"].erase("seen");
        }
        EXPECT_EQ(cats, expected);
    }
}

TEST(Format, ALevelFromALaterReleaseIsNotSilentlyLeftOut) {
    ModelData model = smallModel();
    model.sections["whiskers"] = "?";
    EXPECT_THAT(decoding(encodeModel(model)), failsWith("tom.fctf: ", "use a newer fctf"));
}

TEST(Format, EveryCutIsRefused) {
    const std::string bytes = encodeModel(smallModel());
    for (std::size_t size = 0; size < bytes.size(); ++size) {
        ASSERT_THAT(decoding(bytes.substr(0, size)), failsWith("tom.fctf: ", "cut short")) << size;
    }
}

TEST(Format, EveryChangedOrAddedByteIsRefused) {
    const std::string bytes = encodeModel(smallModel());
    for (std::size_t at = 0; at < bytes.size(); ++at) {
        std::string damaged = bytes;
        damaged[at] = static_cast<char>(damaged[at] ^ 1 << at % 8);
        ASSERT_THAT(decoding(damaged), failsWith("tom.fctf: ", at < 20 ? "model" : "damaged")) << at;
    }
    EXPECT_THAT(decoding(bytes + '\n'), failsWith("damaged"));
}

TEST(Format, ANewerVersionSaysSo) {
    std::string bytes = encodeModel(smallModel());
    bytes[8] = kFormatVersion + 1;
    EXPECT_THAT(decoding(bytes), failsWith("tom.fctf: ", "use a newer fctf"));
}

TEST(Format, ContentsThatWouldReadOutOfBoundsAreRefusedDespiteTheirChecksum) {
    const std::vector<std::function<void(ModelData&)>> faults{
        changing(kHeadSection, [](HeadLevel& head) { head.cascade.clear(); }),
        changing(kHeadSection, [](HeadLevel& head) { head.lattice.maps = MapKind::Binary; }),
        changing(kHeadSection, [](HeadLevel& head) { head.lattice.scalesPerOctave = 0; }),
        changing(kHeadSection, [](HeadLevel& head) { head.cascade[0].ferns[3].features[1].plane = kPlaneCount; }),
        changing(kHeadSection,
                 [](HeadLevel& head) {
                     head.cascade[0].ferns[3].features[1] = {kPlaneCount - 1, kHeadFrameCells - 3, 0};
                 }),
        changing(kHeadSection, [](HeadLevel& head) { head.cascade[0].ferns[0].thresholds[0] = 200; }),
        changing(kHeadSection, [](HeadLevel& head) { head.cascade[0].bound = -32768; }),
        changing(kDecoysSection, [](DecoyList& decoys) { decoys.descriptors.push_back({200}); }),
        changing(kSvmSection, [](SvmLevel& svm) { svm.slots[0].score.weights[5] = 20000; }),
        changing(kSvmSection, [](SvmLevel& svm) { svm.slots[0].centre[5] = -1; }),
        changing(kSvmSection, [](SvmLevel& svm) { svm.slots[0].tilt.scale = NAN; }),
        changing(kNetworkSection, [](NetworkLevel& network) { network.layers[0].weights.pop_back(); }),
        changing(kNetworkSection, [](NetworkLevel& network) { network.layers[0].shape.stride = 0; }),
        changing(kNetworkSection, [](NetworkLevel& network) { network.layers[0].biases[0] = INFINITY; }),
        changing(kBellySection, [](BellyLevel& belly) { belly.envelope.clear(); }),
        changing(kBellySection, [](BellyLevel& belly) { belly.cascade[0].bound = 1; }),
        changing(kBellySection, [](BellyLevel& belly) { belly.cascade[0].ferns[7].features[3].map = kMapCount; }),
        changing(kBellySection, [](BellyLevel& belly) { belly.cascade[0].ferns[7].features[3].kind = FeatureKind{9}; }),
        changing(kCalibrationSection, [](Calibration& calibration) { calibration.terms[1].weight = std::nan(""); }),
        [](ModelData& model) { model.sections["belly"] += '?'; },
    };
    for (const auto& fault : faults) {
        ModelData model = smallModel();
        fault(model);
        EXPECT_THAT(decoding(encodeModel(model)), failsWith("is not valid")) << &fault - faults.data();
    }
}

TEST(Format, LoadingNamesTheFile) {
    const TempFolder folder;
    EXPECT_THAT([&] { Model::load(folder / "gone.fctf"); }, failsWith("gone.fctf: No such file"));
    EXPECT_THAT([&] { Model::load(folder / "."); }, failsWith("Is a directory"));
    EXPECT_THAT([&] { Model::load(FCTF_SAMPLE); }, failsWith("chelsea.png: not an fctf model"));
    std::ofstream(folder / "huge.fctf").close();
    std::filesystem::resize_file(folder / "huge.fctf", kMaxModelBytes + 1);
    EXPECT_THAT([&] { Model::load(folder / "huge.fctf"); }, failsWith("huge.fctf", "limit of 16 MB"));
}

} // namespace
} // namespace fctf::test
