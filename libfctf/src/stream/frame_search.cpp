#include "frame_search.h"

#include "cat_search.h"
#include "head/tiles.h"
#include "suppression.h"

namespace fctf {
namespace {

// A cat that was there a moment ago needs only this share of the threshold.
constexpr double kLenientShare = 0.04;
// Much of the furniture looks a little like a body, so one without a face needs more.
constexpr double kLenientShareUnseen = 0.4;

} // namespace

FrameSearch::FrameSearch(Model model, const StreamOptions& options, const Layout& layout)
    : model_(std::move(model)), options_(options.search), namesEachSighting_(!options.track), layout_(layout),
      area_(options, layout),
      radii_(radiiIn(layout.toUpright(area_.region()), {options_.minRadius, options_.maxRadius})) {}

void FrameSearch::show(const VideoFrame& frame) {
    frame_ = &frame;
    searched_ = false;
}

Query FrameSearch::query() {
    if (!searched_) {
        pyramid_.build(layout_.uprightGrey(*frame_, storage_), frame_->image.limitedRange);
        searched_ = true;
    }
    return {pyramid_,
            {options_.minRadius, options_.maxRadius},
            layout_.toUpright(area_.region()),
            layout_.toUpright(area_.bounds())};
}

bool FrameSearch::wants(const Cat& cat) const {
    return RadiusRange{options_.minRadius, options_.maxRadius}.holds(cat.head.radius) &&
           area_.allows(layout_.toStored(anchorOf(cat)));
}

std::vector<Cat> FrameSearch::catsAt(std::span<const Box> boxes) {
    Query search = query();
    if (isEmpty(area_.bounds())) {
        return {};
    }
    search.boxes.assign(boxes.begin(), boxes.end());
    const std::vector<Cat> cats =
        findCats(model_.hierarchy(), search, options_.threshold, [&](const Cat& cat) { return wants(cat); });
    return namesEachSighting_ ? named(cats, model_.hierarchy(), pyramid_) : cats;
}

Looks FrameSearch::looksOf(const Cat& cat) const {
    const Describer* describer = model_.hierarchy().describer;
    return searched_ && describer != nullptr ? describer->looksOf(pyramid_, cat.body) : Looks();
}

std::optional<Cat> FrameSearch::catNear(const Cat& expected, std::span<const Cat> known, bool missed) {
    Query search = query();
    search.expected = expected;
    search.missed = missed;
    std::vector<Cat> cats =
        findCats(model_.hierarchy(), search, kLenientShare * options_.threshold, [&](const Cat& cat) {
            return wants(cat) && (cat.headSeen || cat.score >= kLenientShareUnseen * options_.threshold) &&
                   std::ranges::none_of(known, [&](const Cat& other) { return areOneCat(other, cat); });
        });
    if (cats.empty()) {
        return std::nullopt;
    }
    cats[0].score = missed ? cats[0].score : std::min(cats[0].score, expected.score);
    return cats[0];
}

} // namespace fctf
