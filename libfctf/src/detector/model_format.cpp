#include "model_format.h"

#include <bit>
#include <mutex>

#include <fctf/model.h>

#include "belly/belly_level.h"
#include "files.h"
#include "head/head_level.h"
#include "judges/decoys.h"
#include "judges/head_svm.h"

// docs/architecture.md describes the layout. Records are stored as they lie in memory.
namespace fctf {
namespace {

static_assert(std::endian::native == std::endian::little);
static_assert(sizeof(Stage<HeadFeature>) == 258 && std::has_unique_object_representations_v<Stage<HeadFeature>>);
static_assert(sizeof(Stage<PoseFeature>) == 610 && std::has_unique_object_representations_v<Stage<PoseFeature>>);
static_assert(sizeof(EnvelopeCell) == 4 && sizeof(Lattice) == 4 && sizeof(Slot) == 3544 && sizeof(LayerShape) == 4);

// The line ends show up a transfer that converted them.
constexpr std::string_view kMagic = "FCTF\r\n\x1a\n";

struct Header {
    std::uint32_t version;
    std::uint32_t size;
    std::uint32_t checksum;
};

struct StoredSection {
    std::string tag;
    std::string bytes;

    static auto fields(auto& self) { return std::tie(self.tag, self.bytes); }
};

ModelData readSections(Reader& reader) {
    std::vector<StoredSection> sections;
    reader(sections);
    ModelData model;
    for (auto& [tag, bytes] : sections) {
        if (!model.sections.emplace(std::move(tag), std::move(bytes)).second && !reader.overrun) {
            throw Error("the model is damaged: it has a section twice");
        }
    }
    return model;
}

// Version 1 has the same levels without tags, in a fixed order, and empty where the model lacks them.
ModelData readVersion1(Reader& reader) {
    ModelData model;
    const auto read = [&]<typename Value>(const Section<Value>& section, bool optional) {
        Value value{};
        reader(value);
        if (!optional || !std::get<0>(Value::fields(value)).empty()) {
            model.set(section, value);
        }
    };
    std::string origin;
    HeadLevel head;
    reader(origin, head);
    model.set(kOriginSection, origin);
    model.set(kHeadSection, head);
    read(kScreenSection, true);
    read(kNetworkSection, true);
    read(kSvmSection, true);
    read(kBellySection, false);
    Calibration calibration{.terms = {{"peak"}, {"support"}, {"screen"}, {"network"}, {"svm"}, {"belly"}}};
    reader(calibration.constant);
    for (Calibration::Term& term : calibration.terms) {
        reader(term.weight);
    }
    reader(calibration.terms.back().limit);
    model.set(kCalibrationSection, calibration);
    read(kDecoysSection, true);
    return model;
}

ModelData parse(std::string_view bytes) {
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
    ModelData model = header.version == 1 ? readVersion1(reader) : readSections(reader);
    if (reader.overrun) {
        throw Error("the model is damaged: a part runs past its end");
    }
    return model;
}

std::shared_ptr<const Hierarchy> hierarchyIn(std::string_view bytes, const std::string& name) {
    return withErrorPrefix(name, [&] { return std::make_shared<const Hierarchy>(parse(bytes)); });
}

} // namespace

std::string encodeModel(const ModelData& model) {
    Writer body;
    body(static_cast<std::uint32_t>(model.sections.size()));
    for (const auto& [tag, bytes] : model.sections) {
        body(tag, bytes);
    }
    Writer file{std::string(kMagic)};
    file(Header{kFormatVersion, static_cast<std::uint32_t>(body.bytes.size()), checksumOf(body.bytes)});
    return file.bytes + body.bytes;
}

ModelData decodeModel(std::string_view bytes, const std::string& name) {
    hierarchyIn(bytes, name);
    return parse(bytes);
}

ModelData readModel(const std::filesystem::path& file) {
    return decodeModel(readFile(file, kMaxModelBytes), file.string());
}

Model Model::builtIn() {
    static const Model kCat(hierarchyIn(embeddedCatModel(), "the built-in model"));
    return kCat;
}

Model Model::load(const std::filesystem::path& file) {
    const std::string bytes = readFile(file, kMaxModelBytes);
    static std::mutex mutex;
    static std::map<std::string, std::weak_ptr<const Hierarchy>> inUse;
    const std::scoped_lock lock(mutex);
    std::erase_if(inUse, [](const auto& entry) { return entry.second.expired(); });
    std::weak_ptr<const Hierarchy>& entry = inUse[bytes];
    std::shared_ptr<const Hierarchy> hierarchy = entry.lock();
    if (!hierarchy) {
        entry = hierarchy = hierarchyIn(bytes, file.string());
    }
    return Model(std::move(hierarchy));
}

} // namespace fctf
