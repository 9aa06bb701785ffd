#include "judges/head_network.h"

namespace fctf {
namespace {

// In log odds.
constexpr double kWorthASecondLook = -1.5;

std::string describeNetwork(const NetworkLevel& level) {
    const std::vector<Convolution> layers = convolutionsOf(level.shapes());
    std::int64_t weights = 0;
    std::int64_t products = 0;
    for (const Convolution& layer : layers) {
        weights += std::int64_t{layer.depth()} * layer.shape.outputs;
        products += std::int64_t{layer.depth()} * layer.outputSize();
    }
    const std::string side = std::to_string(layers[0].inputSide);
    return std::to_string(layers.size()) + " layers on " + side + 'x' + side + " pixels; " + std::to_string(weights) +
           " weights, " + std::to_string(products) + " products a head" +
           (level.knowsTilt != 0 ? "; gives the tilt" : "");
}

} // namespace

void accept(const Verdict& verdict, std::string_view clue, Candidate& candidate) {
    candidate.pose.head = verdict.head;
    candidate.pose.tilt = verdict.tilt;
    candidate.pose.score = verdict.score;
    candidate.evidence.add(clue, verdict.score);
}

std::string HeadScreen::describe() const {
    return describeNetwork(network_.level());
}

bool HeadScreen::judge(const Query& query, Candidate& candidate) const {
    if (!candidate.pose.headSeen) {
        return true;
    }
    accept(network_.judge(query.picture, candidate.pose.head, false), kScreenSection.tag, candidate);
    return candidate.pose.score >= double{network_.level().bound} - query.slack;
}

std::string HeadNetwork::describe() const {
    return describeNetwork(network_.level());
}

// A second look, at the mirror image of the corrected head, is better placed and errs in other ways.
bool HeadNetwork::judge(const Query& query, Candidate& candidate) const {
    if (!candidate.pose.headSeen) {
        return true;
    }
    const Verdict first = network_.judge(query.picture, candidate.pose.head, false);
    Verdict verdict = first;
    if (first.score >= kWorthASecondLook) {
        verdict = network_.judge(query.picture, first.head, true);
        verdict.score = (first.score + verdict.score) / 2;
        verdict.tilt = first.tilt && verdict.tilt ? std::optional((*first.tilt + *verdict.tilt) / 2) : std::nullopt;
    }
    accept(verdict, kNetworkSection.tag, candidate);
    candidate.certainty = verdict.score;
    candidate.needsProof = false;
    return first.score >= double{network_.level().bound} - query.slack;
}

} // namespace fctf
