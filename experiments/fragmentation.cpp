// The paper's Appendix A: fragmentation TRAINING.csv TEST.csv prints a line of JSON for each detector.
// Each scene holds one cat in a narrow range of poses, or none. That range is cut into cells, and each cell
// either learns from its own cats alone or shares one classifier of pose-indexed features with the rest.

#include <iostream>

#include <nlohmann/json.hpp>

#include "learners/booster.h"
#include "levels/belly_trainer.h"
#include "levels/pose_features.h"
#include "parallel.h"
#include "pose_responses.h"
#include "views/collection.h"

namespace fctf {
namespace {

constexpr BoostingRecipe kBoosting{.ferns = 256,
                                   .depth = 1,
                                   .features = 2000,
                                   .candidates = 2000,
                                   .draws = 2000,
                                   .shrinkage = 0.5,
                                   .weighting = Weighting::Exponential};
constexpr std::size_t kTrainingCats = 1000;
constexpr std::size_t kTrainingBackgrounds = 5000;
constexpr std::size_t kTestBackgrounds = 30000;

/// What varies, in head radii: the head's place, or the belly's from the head.
struct Series {
    const char* name;
    bool bellies;
    cv::Rect2d range;
    std::vector<Frame> frames;
};

/// The part of a picture around `window`, which is where the head would be if its place did not vary.
struct Crop {
    const Scene* scene = nullptr;
    Circle window;
    /// None without a cat.
    std::optional<cv::Point2d> pose;

    [[nodiscard]] const WindowMaps& maps() const {
        thread_local Pyramid pyramid;
        thread_local WindowMaps maps;
        pyramid.build(scene->view());
        maps.compute(pyramid, window, MapKind::Binary);
        return maps;
    }
};

std::vector<Crop> cropsOf(const Collection& collection, const Series& series, std::size_t cats, std::size_t backgrounds,
                          Seed seed) {
    Random random(seed);
    std::vector<Crop> crops;
    for (const auto& [scene, cat] : collection.catsWithBellies) {
        const Point belly = bellyOffset(cat.head, cat.belly.value_or(Point()));
        const cv::Point2d shift = series.bellies ? cv::Point2d() : cv::Point2d{random.within(1), random.within(1)};
        const cv::Point2d pose = series.bellies ? cv::Point2d(belly.x, belly.y) : shift;
        const auto& [centre, radius] = cat.head;
        if (series.range.contains(pose)) {
            crops.push_back({scene, {{centre.x - shift.x * radius, centre.y - shift.y * radius}, radius}, pose});
        }
    }
    random.keep(crops, cats);
    // Anywhere but on a head, in any picture: most false alarms are on cats' bodies.
    for (const std::size_t end = crops.size() + backgrounds; crops.size() < end;) {
        const Scene* scene = random.among(collection.scenes);
        const Circle window{{random.between(0, scene->grey.cols), random.between(0, scene->grey.rows)},
                            random.between(25, 48)};
        if (std::ranges::all_of(scene->cats, [&](const Label& cat) {
                return (squareAround(window, 1) & squareAround(cat.head, 0.5)).empty();
            })) {
            crops.push_back({scene, window, std::nullopt});
        }
    }
    return crops;
}

class Partition {
public:
    Partition(const Series& series, int across) : series_(series), across_(across) {}

    [[nodiscard]] int cells() const { return across_ * across_; }

    [[nodiscard]] int cellOf(const cv::Point2d& pose) const {
        const cv::Rect2d& range = series_.range;
        return cvFloor((pose.y - range.y) / range.height * across_) * across_ +
               cvFloor((pose.x - range.x) / range.width * across_);
    }

    /// The feature as the centre of the cell indexes it.
    [[nodiscard]] PlacedFeature placeAt(const PoseFeature& feature, int cell) const {
        const cv::Rect2d& range = series_.range;
        const int row = cell / across_;
        const cv::Point2d centre(range.x + (cell % across_ + 0.5) * range.width / across_,
                                 range.y + (row + 0.5) * range.height / across_);
        if (series_.bellies) {
            return place(feature, {static_cast<std::int8_t>(cvFloor(centre.x * kBellyCellsPerRadius)),
                                   static_cast<std::int8_t>(cvFloor(centre.y * kBellyCellsPerRadius))});
        }
        PlacedFeature placed = place(feature, {});
        const cv::Point shift(centre * kBodyCellsPerRadius);
        for (PlacedWindow& window : placed.windows) {
            window.corner += shift.y * WindowMaps::kStride + shift.x;
        }
        return placed;
    }

private:
    const Series& series_;
    int across_;
};

class Detectors {
public:
    Detectors(const Partition& partition, bool aggregated, const std::vector<PoseFeature>& features,
              std::span<const Crop> crops)
        : features_(features), placed_(partition.cells()), stumps_(partition.cells()) {
        for (int cell = 0; cell < partition.cells(); ++cell) {
            std::ranges::transform(features, std::back_inserter(placed_[cell]),
                                   [&](const PoseFeature& feature) { return partition.placeAt(feature, cell); });
        }
        // A cat is a sample of its own cell, and a background of every cell, or of one if they share their samples.
        std::vector<std::vector<Sample>> samples(crops.size(), std::vector<Sample>(partition.cells()));
        parallelFor(crops.size(), [&](std::size_t i) {
            const WindowMaps& maps = crops[i].maps();
            const std::optional<cv::Point2d>& pose = crops[i].pose;
            for (int cell = 0; cell < partition.cells(); ++cell) {
                if (pose ? cell == partition.cellOf(*pose)
                         : !aggregated || cell == static_cast<int>(i % partition.cells())) {
                    for (std::size_t feature = 0; feature < features.size(); ++feature) {
                        samples[i][aggregated ? 0 : cell].responses.push_back(responseTo(maps, feature, cell));
                    }
                }
            }
        });
        for (int cell = 0; cell < partition.cells(); ++cell) {
            std::array<std::vector<Sample>, 2> classes;
            for (std::size_t i = 0; i < crops.size(); ++i) {
                if (!samples[i][cell].responses.empty()) {
                    classes[crops[i].pose ? 0 : 1].push_back(std::move(samples[i][cell]));
                }
            }
            if (!classes[0].empty()) {
                stumps_[cell] = boost(classes[0], classes[1], kBoosting, kBoosting.ferns, Seed(cell));
            } else if (aggregated) {
                stumps_[cell] = stumps_[0];
            }
        }
    }

    /// The best cell's score, when each runs this many stumps.
    [[nodiscard]] int scoreOf(const WindowMaps& maps, std::size_t count) const {
        int best = std::numeric_limits<int>::min();
        for (int cell = 0; cell < std::ssize(stumps_); ++cell) {
            int score = stumps_[cell].empty() ? best : 0;
            for (const TableFern& stump : std::span(stumps_[cell]).first(std::min(count, stumps_[cell].size()))) {
                score += stump.leaves[responseTo(maps, stump.features[0], cell) > stump.thresholds[0] ? 1 : 0];
            }
            best = std::max(best, score);
        }
        return best;
    }

    [[nodiscard]] std::size_t cells() const { return stumps_.size(); }

private:
    [[nodiscard]] std::uint8_t responseTo(const WindowMaps& maps, std::size_t feature, int cell) const {
        const std::uint16_t only = 0;
        std::uint8_t response = 0;
        respond(maps, features_[feature].kind, &placed_[cell][feature], {&only, 1}, &response);
        return response;
    }

    const std::vector<PoseFeature>& features_;
    std::vector<std::vector<PlacedFeature>> placed_;
    std::vector<std::vector<TableFern>> stumps_;
};

// The share of the backgrounds that score as high as each share of the cats.
nlohmann::json falseAlarmsOf(std::span<const Crop> crops, const std::vector<int>& scores) {
    std::array<std::vector<int>, 2> classes;
    for (std::size_t i = 0; i < crops.size(); ++i) {
        classes[crops[i].pose ? 0 : 1].push_back(scores[i]);
    }
    std::ranges::sort(classes[0], std::greater());
    nlohmann::json rates;
    for (const int percent : {90, 80, 70}) {
        const int threshold = classes[0].at(classes[0].size() * percent / 100);
        const auto alarms = std::ranges::count_if(classes[1], [&](int score) { return score >= threshold; });
        rates[std::to_string(percent)] = static_cast<double>(alarms) / static_cast<double>(classes[1].size());
    }
    return rates;
}

void compare(const Series& series, const Collection& training, const Collection& test) {
    using enum FeatureKind;
    const std::vector<PoseFeature> features =
        drawPoseFeatures({{EdgeShare, ShareDistance, GreyDistance}, series.frames, true}, kBoosting.features, Seed(1));
    const std::vector<Crop> examples = cropsOf(training, series, kTrainingCats, kTrainingBackgrounds, Seed(2));
    std::vector<Detectors> systems;
    for (const auto& [across, aggregated] : {std::pair{1, false}, {2, false}, {4, false}, {4, true}}) {
        systems.emplace_back(Partition(series, across), aggregated, features, examples);
    }
    const std::vector<Crop> crops = cropsOf(test, series, test.cats.size(), kTestBackgrounds, Seed(3));
    std::vector scores(2 * systems.size(), std::vector<int>(crops.size()));
    parallelFor(crops.size(), [&](std::size_t i) {
        const WindowMaps& maps = crops[i].maps();
        for (std::size_t system = 0; system < systems.size(); ++system) {
            scores[2 * system][i] = systems[system].scoreOf(maps, kBoosting.ferns);
            scores[2 * system + 1][i] = systems[system].scoreOf(maps, kBoosting.ferns / systems[system].cells());
        }
    });
    for (std::size_t system = 0; system < systems.size(); ++system) {
        std::cout << nlohmann::json{{"series", series.name},
                                    {"cells", systems[system].cells()},
                                    {"aggregated", system + 1 == systems.size()},
                                    {"free", falseAlarmsOf(crops, scores[2 * system])},
                                    {"equal", falseAlarmsOf(crops, scores[2 * system + 1])}}
                  << '\n';
    }
}

} // namespace
} // namespace fctf

int main(int argc, char** argv) try {
    using namespace fctf;
    if (argc != 3) {
        throw std::invalid_argument("usage: fragmentation TRAINING.csv TEST.csv");
    }
    const std::array scenes{loadScenes(readLabels(argv[1])), loadScenes(readLabels(argv[2]))};
    std::array<Collection, 2> sets;
    for (int i = 0; i < 2; ++i) {
        std::ranges::for_each(scenes[i], [&](const Scene& scene) { sets[i].add(scene); });
    }
    compare({"head", false, {-1, -1, 2, 2}, {Frame::Head}}, sets[0], sets[1]);
    compare({"head-belly", true, {-4, -1, 8, 5}, {Frame::Head, Frame::HeadBelly}}, sets[0], sets[1]);
    return EXIT_SUCCESS;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
}
