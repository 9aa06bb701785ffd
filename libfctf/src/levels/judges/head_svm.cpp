#include "judges/head_svm.h"

#include <algorithm>
#include <cmath>

namespace fctf {
namespace {

// An output counts 1/e as much as the best if it lies this share of the way from there to their mean. The margin is
// no measure, as an SVM that cannot reach it has flat scores.
constexpr double kSharpness = 0.12;

template <typename Part> std::vector<Descriptor> eachSlots(const SvmLevel& level, const Part& part) {
    std::vector<Descriptor> parts(level.slots.size());
    std::ranges::transform(level.slots, parts.begin(), part);
    return parts;
}

} // namespace

double Template::operator()(const Descriptor& descriptor) const {
    return valueOf(dot(weights, descriptor));
}

HeadSvm::HeadSvm(SvmLevel level)
    : level_(std::move(level)), centres_(eachSlots(level_, &Slot::centre)),
      scores_(packed(eachSlots(level_, [](const Slot& slot) { return slot.score.weights; }))) {}

bool SvmLevel::valid() const {
    const auto sound = [](const Template& form) {
        return isWithin(form.weights, -Template::kMaxWeight, Template::kMaxWeight) && std::abs(form.scale) < 1 &&
               std::abs(form.bias) < 1e6;
    };
    return !slots.empty() && std::ssize(slots) <= kMaxSlots && std::ranges::all_of(slots, [&](const Slot& slot) {
        return isWithin(slot.centre, 0, kMaxResponse) && sound(slot.score) && sound(slot.tilt);
    });
}

std::string HeadSvm::describe() const {
    return std::to_string(level_.slots.size()) + " slots" + (level_.knowsTilt != 0 ? "; gives the tilt" : "");
}

bool HeadSvm::judge(const Query& query, Candidate& candidate) const {
    if (candidate.pose.headSeen) {
        accept(refine(query.picture, candidate.pose.head), kSvmSection.tag, candidate);
    }
    return true;
}

std::vector<HeadSvm::Output> HeadSvm::scoresOf(const Neighbourhood& outputs) const {
    const std::vector<Codebook::Nearest> nearest = centres_.nearestTo(outputs);
    const std::int32_t* products = productsOf(outputs, scores_);
    std::vector<Output> scores;
    for (const auto& [slot, excess] : nearest) {
        scores.push_back({slot, level_.slots[slot].score.valueOf(products[slot])});
        products += scores_.columns();
    }
    return scores;
}

// The mean of the outputs around the best is finer than their steps.
Verdict HeadSvm::refine(const Pyramid& pyramid, const Circle& head) const {
    thread_local Neighbourhood outputs;
    outputs.compute(pyramid, head, {});
    const std::vector<Output> scores = scoresOf(outputs);
    const double best = std::ranges::max(scores, {}, &Output::score).score;
    double lead = 1e-9;
    for (const Output& output : scores) {
        lead += (best - output.score) / static_cast<double>(scores.size());
    }
    Circle sum;
    double tilt = 0;
    double total = 0;
    for (std::size_t i = 0; i < scores.size(); ++i) {
        const double weight = std::exp((scores[i].score - best) / (kSharpness * lead));
        if (weight > 0.02) {
            const auto& [centre, radius] = outputs.headAt(i);
            sum = {{sum.centre.x + weight * centre.x, sum.centre.y + weight * centre.y}, sum.radius + weight * radius};
            tilt += weight * level_.slots[scores[i].slot].tilt(outputs.descriptorAt(i));
            total += weight;
        }
    }
    return {{{sum.centre.x / total, sum.centre.y / total}, sum.radius / total},
            best,
            level_.knowsTilt != 0 ? std::optional(tilt / total) : std::nullopt};
}

} // namespace fctf
