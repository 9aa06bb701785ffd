#include "levels/slot_kernel.h"

#include <opencv2/core.hpp>

namespace fctf {
namespace {

// About a descriptor's distance from its cluster's centre. The solver is quickest on centred features of length 1.
constexpr float kSpread = 512;

using Values = Eigen::Map<const Eigen::Vector<std::int16_t, kHogSize>>;

SvmLevel clustersOf(std::span<const Descriptor> descriptors, int slots) {
    const auto count = static_cast<int>(descriptors.size());
    cv::Mat_<float> points(count, kHogSize);
    cv::Mat_<int> clusters(count, 1);
    for (int i = 0; i < count; ++i) {
        std::ranges::copy(descriptors[i], points[i]);
        clusters(i) = static_cast<int>(std::int64_t{i} * slots / count);
    }
    cv::Mat_<float> centres;
    cv::kmeans(points, slots, clusters, {cv::TermCriteria::COUNT, 20, 0}, 1, cv::KMEANS_USE_INITIAL_LABELS, centres);
    SvmLevel level{std::vector<Slot>(slots)};
    for (int slot = 0; slot < slots; ++slot) {
        centres.row(slot).convertTo(cv::Mat(1, kHogSize, CV_16S, level.slots[slot].centre.data()), CV_16S);
    }
    return level;
}

Template templateOf(const Eigen::VectorXf& weights, const Descriptor& centre) {
    const float unit = std::max(weights.head(kHogSize).cwiseAbs().maxCoeff(), 1e-9F) / Template::kMaxWeight;
    Template result{.scale = unit / kSpread};
    for (int i = 0; i < kHogSize; ++i) {
        result.weights[i] = static_cast<std::int16_t>(std::lround(weights[i] / unit));
    }
    result.bias = weights[kHogSize] - static_cast<float>(result(centre));
    return result;
}

} // namespace

SlotKernel::SlotKernel(std::span<const Descriptor> descriptors, int slots)
    : blank_(clustersOf(descriptors, std::min(slots, static_cast<int>(descriptors.size())))) {}

svm::Feature SlotKernel::featureOf(const Descriptor& descriptor, int slot) const {
    svm::Feature feature{slot, Eigen::VectorXf::Ones(kFeatures)};
    feature.values.head(kHogSize) =
        (Values(descriptor.data()) - Values(blank_.level().slots[slot].centre.data())).cast<float>() / kSpread;
    return feature;
}

svm::Feature SlotKernel::featureOf(const Pyramid& picture, const Circle& head) const {
    thread_local Neighbourhood only;
    only.compute(picture, head, {0, 0});
    return featureOf(only.descriptorAt(0), blank_.scoresOf(only).front().slot);
}

SvmLevel SlotKernel::levelOf(const svm::Weights& scores, const std::optional<svm::Weights>& tilts) const {
    SvmLevel level{blank_.level().slots, static_cast<std::uint8_t>(tilts.has_value())};
    for (int i = 0; i < slots(); ++i) {
        Slot& slot = level.slots[i];
        slot.score = templateOf(scores.col(i), slot.centre);
        slot.tilt = tilts ? templateOf(tilts->col(i), slot.centre) : Template();
    }
    return level;
}

} // namespace fctf
