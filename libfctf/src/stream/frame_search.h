#pragma once

#include <optional>
#include <span>

#include "layout.h"
#include "level.h"

namespace fctf {

/// Searches parts of frames of one layout, under one set of options. Boxes and cats are in upright pixels.
class FrameSearch {
public:
    FrameSearch(Model model, const StreamOptions& options, const Layout& layout);

    /// The frame must outlive the searches. Nothing is done with it until one needs it.
    void show(const VideoFrame& frame);
    [[nodiscard]] bool hasSearched() const { return searched_; }

    /// The cats that touch any of the boxes.
    std::vector<Cat> catsAt(std::span<const Box> boxes);
    /// The likeliest cat near the one expected, by a finer and more lenient search, unless it is among `known`.
    /// Unless the whole search has `missed` it in this frame, it stands in for that, but can raise no score.
    std::optional<Cat> catNear(const Cat& expected, std::span<const Cat> known, bool missed);
    /// Empty unless the frame has been searched, and the model knows looks.
    [[nodiscard]] Looks looksOf(const Cat& cat) const;

    /// Whether these options allow a cat of that size in that place.
    [[nodiscard]] bool wants(const Cat& cat) const;
    [[nodiscard]] const SearchArea& area() const { return area_; }
    [[nodiscard]] double smallestRadius() const { return radii_.smallest; }

private:
    Query query();

    Model model_;
    Options options_;
    /// A tracked cat is named by its whole visit.
    bool namesEachSighting_;
    Layout layout_;
    SearchArea area_;
    RadiusRange radii_;
    const VideoFrame* frame_ = nullptr;
    bool searched_ = false;
    Layout::Storage storage_;
    Pyramid pyramid_;
};

} // namespace fctf
