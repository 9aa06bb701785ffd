#include "inspection/descriptions.h"

#include <set>
#include <sstream>

#include <opencv2/core.hpp>

#include "geometry.h"

namespace fctf {
namespace {

std::string line(const char* topic, const std::string& text) {
    return cv::format("%-10s", topic) + text + '\n';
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
    std::string text = line("origin", model.get(kOriginSection));
    const Hierarchy hierarchy(model);
    for (const auto& [tag, level] : hierarchy.levels) {
        std::istringstream lines(level->describe());
        std::string topic(tag);
        for (std::string part; std::getline(lines, part); topic.clear()) {
            text += line(topic.c_str(), part);
        }
    }
    return text;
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
