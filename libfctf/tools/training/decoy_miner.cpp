#include "decoy_miner.h"

#include <algorithm>

#include "examination.h"
#include "geometry.h"
#include "head/search.h"
#include "parallel.h"

namespace fctf {
namespace {

// Other frames of the scene will raise alarms that these only nearly do, so every bound is this many nats lower.
constexpr int kSlack = 1;
// A second search starts from this share of the usual smallest head.
constexpr double kSmaller = 0.7;
// A decoy that is this near to one already kept adds nothing.
constexpr double kRepeat = Decoys::kSame / 2;

struct Alarm {
    double score = 0;
    Descriptor descriptor{};
    /// Whether it lies on a labelled cat's head.
    bool onCat = false;
};

std::vector<Alarm> alarmsIn(const Scene& scene, const Hierarchy& hierarchy) {
    Pyramid pyramid;
    pyramid.build(scene.view());
    const double usual = radiiFor(pyramid.width(), pyramid.height(), {}).smallest;
    std::vector<Alarm> alarms;
    for (const double smallest : {usual, kSmaller * usual}) {
        const std::vector<Tile> tiles = tilesFor(hierarchy.head.lattice, pyramid.width(), pyramid.height(), {smallest});
        for (const Candidate& head :
             examine(hierarchy, pyramid, findHeads(hierarchy.head, pyramid, tiles, kSlack * kScorePerNat))) {
            const bool onCat =
                std::ranges::any_of(scene.cats, [&](const Label& cat) { return nested(cat.head, head.head); });
            alarms.push_back({hierarchy.calibration.probability(head, 0), descriptorOf(pyramid, head.head), onCat});
        }
    }
    return alarms;
}

// Highest score first, as if there were no decoys.
std::vector<Alarm> alarmsIn(const Originals& pictures, ModelData model) {
    model.decoys.clear();
    model.screen.bound -= kSlack;
    model.network.bound -= kSlack;
    const Hierarchy lenient(std::move(model));
    std::vector<std::vector<Alarm>> byPicture(pictures.count);
    parallelFor(pictures.count, [&](std::size_t i) { byPicture[i] = alarmsIn(pictures.read(i), lenient); });
    std::vector<Alarm> alarms = joined(std::move(byPicture));
    std::ranges::stable_sort(alarms, std::greater(), &Alarm::score);
    return alarms;
}

bool isNear(const Descriptor& a, const Descriptor& b, double distance) {
    int squares = 0;
    for (int i = 0; i < kHogSize; ++i) {
        const auto gap = static_cast<std::int16_t>(a[i] - b[i]);
        squares += gap * gap;
    }
    return squares < distance * distance;
}

} // namespace

std::vector<Descriptor> mineDecoys(const ModelData& model, const Originals& pictures) {
    std::vector<Alarm> alarms = alarmsIn(pictures, model);
    const std::span cats(
        std::stable_partition(alarms.begin(), alarms.end(), [](const Alarm& alarm) { return !alarm.onCat; }),
        alarms.end());
    std::vector<Descriptor> decoys;
    const auto offer = [&](const Descriptor& decoy, std::size_t room) {
        const auto repeats = [&](const Descriptor& kept) { return isNear(kept, decoy, kRepeat); };
        const auto hides = [&](const Alarm& cat) { return isNear(cat.descriptor, decoy, Decoys::kDifferent); };
        if (decoys.size() < room && std::ranges::none_of(decoys, repeats) && std::ranges::none_of(cats, hides)) {
            decoys.push_back(decoy);
        }
    };
    for (const Alarm& alarm : std::span(alarms).first(alarms.size() - cats.size())) {
        offer(alarm.descriptor, kMaxDecoys / 2);
    }
    for (const Descriptor& decoy : model.decoys) {
        offer(decoy, kMaxDecoys);
    }
    return decoys;
}

} // namespace fctf
