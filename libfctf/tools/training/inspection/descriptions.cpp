#include "inspection/descriptions.h"

#include <map>
#include <set>

#include <opencv2/core.hpp>

#include "geometry.h"

namespace fctf {
namespace {

std::string line(const char* topic, const std::string& text) {
    return cv::format("%-10s", topic) + text + '\n';
}

std::string tally(const std::map<std::string, int>& counts) {
    std::string text;
    for (const auto& [name, count] : counts) {
        text += cv::format("%s%d %s", text.empty() ? "" : ", ", count, name.c_str());
    }
    return text;
}

std::string describeFeatures(const Cascade<PoseFeature>& cascade) {
    std::map<std::string, int> kinds;
    std::map<std::string, int> frames;
    for (const PoseFeature& feature : featuresOf(cascade)) {
        ++kinds[kFeatureKindNames[static_cast<int>(feature.kind)]];
        for (int i = 0; i < feature.windowCount(); ++i) {
            ++frames[kFrameNames[static_cast<int>(feature.windows[i].frame)]];
        }
    }
    return kinds.empty() ? "" : line("", "features: " + tally(kinds)) + line("", "windows, by frame: " + tally(frames));
}

std::string describeNetwork(const NetworkLevel& level) {
    const std::vector<Convolution> layers = convolutionsOf(level.shapes());
    int weights = 0;
    double products = 0;
    for (const Convolution& layer : layers) {
        weights += layer.depth() * layer.shape.outputs;
        products += static_cast<double>(layer.depth()) * layer.outputSize();
    }
    return layers.empty() ? "none"
                          : cv::format("%zu layers on %dx%d pixels; %d weights, %.1f million products a head%s",
                                       layers.size(), layers[0].inputSide, layers[0].inputSide, weights, products / 1e6,
                                       level.knowsTilt != 0 ? "; gives the tilt" : "");
}

const char* nameOf(MapKind kind) {
    return kind == MapKind::Graded ? "graded" : "binary";
}

std::string spreadOf(std::vector<double> values, const char* unit) {
    if (values.empty()) {
        return "none";
    }
    std::ranges::sort(values);
    const auto at = [&](std::size_t tenths) { return values[(values.size() - 1) * tenths / 10]; };
    return cv::format("%zu; least %.3g, 10%% %.3g, median %.3g, 90%% %.3g, most %.4g %s", values.size(), at(0), at(1),
                      at(5), at(9), at(10), unit);
}

} // namespace

std::string describe(const ModelData& model) {
    const Lattice& lattice = model.head.lattice;
    const std::size_t headFeatures = featuresOf(model.head.cascade).size() + featuresOf(model.head.windows).size();
    return line("origin", model.origin) +
           line("head",
                cv::format("%zu features of %s edges in %zu stages; radius %d pixels, %d scales an octave",
                           headFeatures, nameOf(lattice.maps), model.head.cascade.size() + model.head.windows.size(),
                           lattice.headPixels, lattice.scalesPerOctave)) +
           describeFeatures(model.head.windows) + line("screen", describeNetwork(model.screen)) +
           line("network", describeNetwork(model.network)) +
           line("svm", model.svm.slots.empty() ? "none"
                                               : cv::format("%zu slots%s", model.svm.slots.size(),
                                                            model.svm.knowsTilt != 0 ? "; gives the tilt" : "")) +
           line("belly", cv::format("%zu features of %s edges in %zu stages; %zu cells a head",
                                    featuresOf(model.belly.cascade).size(), nameOf(model.belly.maps),
                                    model.belly.cascade.size(), model.belly.envelope.size())) +
           describeFeatures(model.belly.cascade) + line("decoys", std::to_string(model.decoys.size()));
}

std::string describe(std::span<const LabelledPicture> pictures) {
    std::vector<double> sizes;
    std::vector<double> offsets;
    std::vector<double> radii;
    std::vector<double> reaches;
    std::vector<double> tilts;
    std::set<std::string> sequences;
    int catFree = 0;
    int ignored = 0;
    for (const LabelledPicture& picture : pictures) {
        catFree += picture.cats.empty() ? 1 : 0;
        sequences.insert(picture.sequence);
        for (const Label& cat : picture.cats) {
            if (cat.ignore) {
                ++ignored;
                continue;
            }
            if (cat.body) {
                sizes.push_back(sizeOf(*cat.body));
            }
            if (cat.hasHead()) {
                radii.push_back(cat.head.radius);
            }
            if (cat.belly && cat.hasHead()) {
                reaches.push_back(distance(cat.head.centre, *cat.belly) / cat.head.radius);
            } else if (cat.belly && cat.body) {
                offsets.push_back(distance(centreOf(*cat.body), *cat.belly) / sizeOf(*cat.body));
            }
            if (cat.tilt) {
                tilts.push_back(std::abs(*cat.tilt));
            }
        }
    }
    sequences.erase("");
    return line("pictures",
                cv::format("%zu, of which %d have no cat; %zu sequences", pictures.size(), catFree, sequences.size())) +
           line("bodies", spreadOf(sizes, "pixels in size")) + line("heads", spreadOf(radii, "pixels in radius")) +
           (reaches.empty() && !offsets.empty() ? "" : line("bellies", spreadOf(reaches, "radii from the head"))) +
           (offsets.empty() ? ""
                            : line("bellies", spreadOf(offsets, "sizes from the middle of a body without a head"))) +
           line("tilts", spreadOf(tilts, "degrees either way")) + line("ignored", std::to_string(ignored));
}

} // namespace fctf
