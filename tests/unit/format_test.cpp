#include <fctf/model.h>

#include "files.h"
#include "model_format.h"
#include "support/checks.h"
#include "support/pictures.h"
#include "write_file.h"

namespace fctf::test {
namespace {

ModelData smallModel() {
    ModelData model = readModel(FCTF_MODEL);
    model.head.cascade.resize(1);
    model.svm.slots.resize(1);
    model.network.layers = {{{2, 2, 16}, std::vector<std::int8_t>(64), std::vector<float>(16), std::vector<float>(16)}};
    model.belly.cascade.resize(1);
    model.belly.envelope.resize(2);
    return model;
}

auto decoding(const std::string& bytes) {
    return [=] { decodeModel(bytes, "tom.fctf"); };
}

TEST(Format, TheShippedModelIsSmallCompiledInAndWrittenBackUnchanged) {
    const std::string bytes = readFile(FCTF_MODEL, 2'000'000);
    const ModelData model = decodeModel(bytes, "cat.fctf");
    EXPECT_TRUE(encodeModel(model) == bytes);
    EXPECT_TRUE(model.head == Model::builtIn().hierarchy().head);
    EXPECT_TRUE(model.belly == Model::builtIn().hierarchy().belly.level());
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
    const std::vector<void (*)(ModelData&)> faults{
        [](ModelData& model) { model.head.cascade.clear(); },
        [](ModelData& model) { model.head.lattice.maps = MapKind::Binary; },
        [](ModelData& model) { model.decoys.push_back({200}); },
        [](ModelData& model) { model.head.lattice.scalesPerOctave = 0; },
        [](ModelData& model) { model.svm.slots[0].score.weights[5] = 20000; },
        [](ModelData& model) { model.svm.slots[0].centre[5] = -1; },
        [](ModelData& model) { model.svm.slots[0].tilt.scale = NAN; },
        [](ModelData& model) { model.network.layers[0].weights.pop_back(); },
        [](ModelData& model) { model.network.layers[0].shape.stride = 0; },
        [](ModelData& model) { model.network.layers[0].biases[0] = INFINITY; },
        [](ModelData& model) { model.head.cascade[0].ferns[3].features[1].plane = kPlaneCount; },
        [](ModelData& model) {
            model.head.cascade[0].ferns[3].features[1] = {kPlaneCount - 1, kHeadFrameCells - 3, 0};
        },
        [](ModelData& model) { model.head.cascade[0].ferns[0].thresholds[0] = 200; },
        [](ModelData& model) { model.head.cascade[0].bound = -32768; },
        [](ModelData& model) { model.belly.envelope.clear(); },
        [](ModelData& model) { model.belly.cascade[0].bound = 1; },
        [](ModelData& model) { model.belly.cascade[0].ferns[7].features[3].map = kMapCount; },
        [](ModelData& model) { model.belly.cascade[0].ferns[7].features[3].kind = FeatureKind{9}; },
        [](ModelData& model) { model.calibration.weights[1] = std::nan(""); },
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
    writeFile(folder / "huge.fctf", "");
    std::filesystem::resize_file(folder / "huge.fctf", kMaxModelBytes + 1);
    EXPECT_THAT([&] { Model::load(folder / "huge.fctf"); }, failsWith("huge.fctf", "limit of 16 MB"));
}

} // namespace
} // namespace fctf::test
