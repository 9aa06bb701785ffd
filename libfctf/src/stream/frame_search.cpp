#include "frame_search.h"

#include <cmath>

#include "cat_search.h"
#include "geometry.h"
#include "head/search.h"

namespace fctf {
namespace {

// A cat that was there a moment ago needs only this share of the threshold, and is let through every
// stage of the head level with this much to spare.
constexpr double kLenientShare = 0.04;
constexpr int kSlack = kScorePerNat;

RadiusRange radiiIn(const Box& area, const Options& options) {
    return radiiFor(area.right - area.left, area.bottom - area.top, {options.minRadius, options.maxRadius});
}

} // namespace

FrameSearch::FrameSearch(Model model, const StreamOptions& options, const Layout& layout)
    : model_(std::move(model)), threshold_(options.search.threshold), layout_(layout), area_(options, layout),
      radii_(radiiIn(layout.toUpright(area_.region()), options.search)) {}

void FrameSearch::show(const VideoFrame& frame) {
    frame_ = &frame;
    searched_ = false;
}

const Pyramid& FrameSearch::pyramid() {
    if (!searched_) {
        pyramid_.build(layout_.uprightGrey(*frame_, storage_), frame_->image.limitedRange);
        searched_ = true;
    }
    return pyramid_;
}

bool FrameSearch::wants(const Circle& head) const {
    return radii_.holds(head.radius) && area_.allows(layout_.toStored(head.centre));
}

bool FrameSearch::wants(const Cat& cat) const {
    return cat.headSeen ? wants(cat.head) : area_.allows(layout_.toStored(anchorOf(cat)));
}

std::vector<Cat> FrameSearch::catsAt(std::span<const Box> boxes) {
    const Pyramid& picture = pyramid();
    if (isEmpty(area_.bounds())) {
        return {};
    }
    const std::vector<Tile> tiles = tilesAt(model_.hierarchy().head.lattice, picture.width(), picture.height(), radii_,
                                            boxes, layout_.toUpright(area_.bounds()));
    return posesOf(
        model_.hierarchy(), picture, findHeads(model_.hierarchy().head, picture, tiles),
        [&](const Circle& head) { return wants(head); }, threshold_);
}

std::optional<Cat> FrameSearch::catNear(const Cat& expected, std::span<const Cat> known) {
    const Hierarchy& hierarchy = model_.hierarchy();
    const auto isNew = [&](const Circle& head) {
        return wants(head) && std::ranges::none_of(known, [&](const Cat& cat) {
                   return Tolerance().heads(cat.head, head) || nested(cat.head, head);
               });
    };
    std::vector<HeadCluster> heads =
        findHeads(hierarchy.head, pyramid(), fineTilesAround(hierarchy.head.lattice, expected.head), kSlack);
    std::erase_if(heads, [&](const HeadCluster& cluster) { return !isNew(cluster.head); });
    heads.resize(std::min<std::size_t>(heads.size(), 1));
    for (HeadCluster& head : heads) {
        head.support = std::max(0.0, head.support - std::log(kFineScalesPerScale));
    }
    // The network knows heads in poses that the first level rejects.
    if (hierarchy.network) {
        heads.push_back({expected.head, static_cast<double>(hierarchy.head.lastBound() - kSlack) / kScorePerNat});
    }
    const std::vector<Cat> cats = posesOf(hierarchy, pyramid(), heads, isNew, kLenientShare * threshold_);
    return cats.empty() ? std::nullopt : std::optional(cats.front());
}

} // namespace fctf
