#include "model_format.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fctf/error.h>

#include "archive.h"
#include "files.h"

// docs/model-format.md describes the layout. Records are stored as they lie in memory.
namespace fctf {
namespace {

static_assert(std::endian::native == std::endian::little);
static_assert(sizeof(Stage<HeadFeature>) == 258 && std::has_unique_object_representations_v<Stage<HeadFeature>>);
static_assert(sizeof(Stage<PoseFeature>) == 610 && std::has_unique_object_representations_v<Stage<PoseFeature>>);
static_assert(sizeof(EnvelopeCell) == 4 && sizeof(Calibration) == 64 && sizeof(Lattice) == 4 && sizeof(Slot) == 3544 &&
              sizeof(LayerShape) == 4);

// The line ends show up a transfer that converted them.
constexpr std::string_view kMagic = "FCTF\r\n\x1a\n";

struct Header {
    std::uint32_t version;
    std::uint32_t size;
    std::uint32_t checksum;
};

template <typename Feature> bool isSound(const Cascade<Feature>& cascade, int maxFerns, int maxBound) {
    const auto soundFern = [](const Fern<Feature>& fern) {
        return std::ranges::all_of(fern.features, &Feature::valid) && std::ranges::max(fern.thresholds) <= kUnusedTest;
    };
    return std::ssize(cascade) * kFernsPerStage <= maxFerns &&
           std::ranges::all_of(cascade, [&](const Stage<Feature>& stage) {
               return stage.bound >= kLowestBound && stage.bound <= maxBound &&
                      std::ranges::all_of(stage.ferns, soundFern);
           });
}

bool within(const Descriptor& values, int low, int high) {
    return std::ranges::min(values) >= low && std::ranges::max(values) <= high;
}

bool isSound(const Slot& slot) {
    const auto sound = [&](const Template& form) {
        return within(form.weights, -Template::kMaxWeight, Template::kMaxWeight) && std::abs(form.scale) < 1 &&
               std::abs(form.bias) < 1e6;
    };
    return within(slot.centre, 0, kMaxResponse) && sound(slot.score) && sound(slot.tilt);
}

void checkContents(const ModelData& model) {
    constexpr int kBellyCellsAcross = kBodyCells * kBellyCellsPerRadius / kBodyCellsPerRadius;
    if (!model.head.lattice.valid() || model.head.empty() ||
        !isSound(model.head.windows, kMaxHeadFerns, std::numeric_limits<std::int16_t>::max()) ||
        !isSound(model.head.cascade, kMaxHeadFerns, std::numeric_limits<std::int16_t>::max())) {
        throw Error("the model is damaged: its head level is not valid");
    }
    if (std::ssize(model.svm.slots) > kMaxSlots ||
        !std::ranges::all_of(model.svm.slots, [](const Slot& slot) { return isSound(slot); })) {
        throw Error("the model is damaged: its SVM is not valid");
    }
    if (!model.screen.valid() || !model.network.valid()) {
        throw Error("the model is damaged: its network is not valid");
    }
    if (model.belly.maps > MapKind::Binary || model.belly.envelope.empty() ||
        std::ssize(model.belly.envelope) > std::ptrdiff_t{kBellyCellsAcross} * kBellyCellsAcross ||
        !isSound(model.belly.cascade, kMaxBellyFerns, 0)) {
        throw Error("the model is damaged: its belly level is not valid");
    }
    if (std::ssize(model.decoys) > kMaxDecoys ||
        !std::ranges::all_of(model.decoys, [](const Descriptor& decoy) { return within(decoy, 0, kMaxResponse); })) {
        throw Error("the model is damaged: its list of decoys is not valid");
    }
    if (!(model.calibration.maxEvidence >= 0 && model.calibration.maxEvidence < 1e6) ||
        !std::ranges::all_of(model.calibration.weights, [](double weight) { return std::abs(weight) < 1e6; })) {
        throw Error("the model is damaged: its calibration is not valid");
    }
}

std::string_view checkedBody(std::string_view bytes) {
    if (!kMagic.starts_with(bytes.substr(0, kMagic.size()))) {
        throw Error("not an fctf model");
    }
    Header header{};
    if (bytes.size() < kMagic.size() + sizeof header) {
        throw Error("the model is cut short: it has only " + std::to_string(bytes.size()) + " bytes");
    }
    Reader reader{bytes.substr(kMagic.size())};
    reader(header);
    if (header.version > kFormatVersion) {
        throw Error("the model has format version " + std::to_string(header.version) + ", but this fctf reads up to " +
                    std::to_string(kFormatVersion) + "; use a newer fctf");
    }
    if (reader.bytes.size() < header.size) {
        throw Error("the model is cut short: it has " + std::to_string(bytes.size()) + " of " +
                    std::to_string(kMagic.size() + sizeof header + header.size) + " bytes");
    }
    if (header.version == 0 || reader.bytes.size() != header.size || checksumOf(reader.bytes) != header.checksum) {
        throw Error("the model is damaged: its header does not match its contents");
    }
    return reader.bytes;
}

} // namespace

std::string encodeModel(const ModelData& model) {
    Writer body;
    body(model);
    Writer file{std::string(kMagic)};
    file(Header{kFormatVersion, static_cast<std::uint32_t>(body.bytes.size()), checksumOf(body.bytes)});
    return file.bytes + body.bytes;
}

ModelData decodeModel(std::string_view bytes, const std::string& name) {
    return withErrorPrefix(name, [&] {
        Reader reader{checkedBody(bytes)};
        ModelData model;
        reader(model);
        if (reader.overrun) {
            throw Error("the model is damaged: a part runs past its end");
        }
        checkContents(model);
        return model;
    });
}

ModelData readModel(const std::filesystem::path& file) {
    return decodeModel(readFile(file, kMaxModelBytes), file.string());
}

} // namespace fctf
