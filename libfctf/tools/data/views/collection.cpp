#include "views/collection.h"

#include <algorithm>
#include <array>
#include <map>

#include "archive.h"
#include "geometry.h"
#include "labels/fit.h"
#include "parallel.h"

namespace fctf {
namespace {

constexpr double kUsefulRadius = 48;
// About the size of a body, in head radii.
constexpr double kBodyRadii = 6;
constexpr double kUsefulSide = 1280;

Scene loadScene(const LabelledPicture& picture) {
    Scene scene{readLabelled(picture, Colours::Grey), picture.cats, picture.sequence};
    double smallestHead = std::numeric_limits<double>::infinity();
    for (const Label& cat : scene.cats) {
        smallestHead = std::min(smallestHead, cat.hasHead() ? cat.head.radius : sizeOf(*cat.body) / kBodyRadii);
    }
    const double scale =
        scene.cats.empty() ? kUsefulSide / std::max(scene.grey.cols, scene.grey.rows) : kUsefulRadius / smallestHead;
    const Similarity shrink{.scale = scale};
    Scene shrunk = scale < 1 ? warp(scene, shrink, shrink.frameOf(scene)) : scene;
    shrunk.name = picture.file.filename().string();
    return shrunk;
}

using Frames = std::vector<const Scene*>;

// The frames of each sequence, and each other scene by itself.
std::vector<Frames> sequencesOf(std::span<const Scene> scenes) {
    std::vector<Frames> sequences;
    std::map<std::string, std::size_t> named;
    for (const Scene& scene : scenes) {
        const std::size_t index = scene.sequence.empty()
                                      ? sequences.size()
                                      : named.try_emplace(scene.sequence, sequences.size()).first->second;
        sequences.resize(std::max(sequences.size(), index + 1));
        sequences[index].push_back(&scene);
    }
    return sequences;
}

int sortOf(const Frames& frames) {
    int sort = 0;
    for (const Scene* scene : frames) {
        for (const Label& cat : scene->cats) {
            sort = std::max(sort, cat.ignore ? 0 : 1 + static_cast<int>(cat.belly.has_value()));
        }
    }
    return sort;
}

} // namespace

void Collection::add(const Scene& scene) {
    // A head that is not labelled would be learnt as background.
    if (!std::ranges::all_of(scene.cats, &Label::hasHead)) {
        return;
    }
    scenes.push_back(&scene);
    if (scene.cats.empty()) {
        catFree.push_back(&scene);
    }
    for (const Label& cat : scene.cats) {
        if (!cat.ignore) {
            cats.push_back({&scene, cat});
            if (cat.belly) {
                catsWithBellies.push_back({&scene, cat});
            }
        }
    }
}

std::vector<Scene> loadScenes(std::span<const LabelledPicture> pictures) {
    std::vector<Scene> scenes(pictures.size());
    parallelFor(pictures.size(), [&](std::size_t i) { scenes[i] = loadScene(pictures[i]); });
    return scenes;
}

Split splitScenes(std::span<const Scene> scenes, double share, Seed seed) {
    std::array<std::vector<Frames>, 3> sorts;
    for (const Frames& frames : sequencesOf(scenes)) {
        sorts[sortOf(frames)].push_back(frames);
    }
    Split split;
    Random random(seed);
    for (std::vector<Frames>& sort : sorts) {
        random.keep(sort, sort.size());
        const std::size_t aside =
            std::min(sort.size() / 2, static_cast<std::size_t>(std::ceil(share * static_cast<double>(sort.size()))));
        for (std::size_t i = 0; i < sort.size(); ++i) {
            for (const Scene* scene : sort[i]) {
                (i < aside ? split.setAside : split.learning).add(*scene);
            }
        }
    }
    return split;
}

Split splitAsForBodies(std::span<const Scene> scenes) {
    constexpr std::uint32_t kSetAsideOneIn = 16;
    Split split;
    for (const Scene& scene : scenes) {
        if (std::ranges::all_of(scene.cats, [](const Label& cat) { return cat.body.has_value(); })) {
            const bool aside = checksumOf(scene.sequence.empty() ? scene.name : scene.sequence) % kSetAsideOneIn == 0;
            Collection& part = aside ? split.setAside : split.learning;
            part.scenes.push_back(&scene);
            if (scene.cats.empty()) {
                part.catFree.push_back(&scene);
            }
        }
    }
    return split;
}

} // namespace fctf
