#include "model/format.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include <zlib.h>

#include <fctf/error.h>

#include "files/read_file.h"

// docs/model-format.md describes the layout. Records are stored as they lie in memory.
namespace fctf {
namespace {

static_assert(std::endian::native == std::endian::little);
static_assert(sizeof(Stage<HeadFeature>) == 258 && std::has_unique_object_representations_v<Stage<HeadFeature>>);
static_assert(sizeof(Stage<PoseFeature>) == 610 && std::has_unique_object_representations_v<Stage<PoseFeature>>);
static_assert(sizeof(EnvelopeCell) == 4 && sizeof(Calibration) == 32);

// The line ends show up a transfer that converted them.
constexpr std::string_view kMagic = "FCTF\r\n\x1a\n";

struct Header {
    std::uint32_t version;
    std::uint32_t size;
    std::uint32_t checksum;
};

std::uint32_t checksumOf(std::string_view bytes) {
    return static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

struct Writer {
    std::string bytes;

    template <typename T> void record(const T& value) {
        bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    }

    template <typename List> void list(const List& values) {
        record(static_cast<std::uint32_t>(values.size()));
        for (const auto& value : values) {
            record(value);
        }
    }
};

struct Reader {
    std::string_view bytes;

    void need(std::size_t count) const {
        if (count > bytes.size()) {
            throw Error("the model is damaged: a part runs past its end");
        }
    }

    template <typename T> void record(T& value) {
        need(sizeof value);
        std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof value);
        bytes.remove_prefix(sizeof value);
    }

    template <typename List> void list(List& values) {
        std::uint32_t count = 0;
        record(count);
        need(count * sizeof(typename List::value_type));
        values.resize(count);
        for (auto& value : values) {
            record(value);
        }
    }
};

template <typename Archive, typename Data> void transfer(Archive& archive, Data& model) {
    archive.list(model.origin);
    archive.list(model.head);
    archive.list(model.belly.envelope);
    archive.list(model.belly.cascade);
    archive.record(model.calibration);
}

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

void checkContents(const ModelData& model) {
    constexpr int kBellyCellsAcross = kBodyCells * kBellyCellsPerRadius / kBodyCellsPerRadius;
    if (model.head.empty() || !isSound(model.head, kMaxHeadFerns, std::numeric_limits<std::int16_t>::max())) {
        throw Error("the model is damaged: its head level is not valid");
    }
    if (model.belly.envelope.empty() ||
        std::ssize(model.belly.envelope) > std::ptrdiff_t{kBellyCellsAcross} * kBellyCellsAcross ||
        !isSound(model.belly.cascade, kMaxBellyFerns, 0)) {
        throw Error("the model is damaged: its belly level is not valid");
    }
    if (!std::ranges::all_of(model.calibration.weights, [](double weight) { return std::abs(weight) < 1e6; })) {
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
    reader.record(header);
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
    transfer(body, model);
    Writer file{std::string(kMagic)};
    file.record(Header{kFormatVersion, static_cast<std::uint32_t>(body.bytes.size()), checksumOf(body.bytes)});
    return file.bytes + body.bytes;
}

ModelData decodeModel(std::string_view bytes, const std::string& name) {
    try {
        Reader reader{checkedBody(bytes)};
        ModelData model;
        transfer(reader, model);
        checkContents(model);
        return model;
    } catch (const Error& error) {
        throw Error(name + ": " + error.what());
    }
}

ModelData readModel(const std::filesystem::path& file) {
    return decodeModel(readFile(file, kMaxModelBytes), file.string());
}

} // namespace fctf
