#include "levels/virtual_samples.h"

#include <map>

#include "parallel.h"

namespace fctf {
namespace {

constexpr HeadViews kViews{.tilt = 0, .largestRadius = 28};
// In head radii: all that a neighbourhood reads.
constexpr double kReach = 2.2;

using Frames = std::vector<const Subject*>;

// The first cat of each frame of a sequence is taken to be one cat, and so on. So are its false heads.
std::vector<Frames> followed(std::span<const Subject> subjects, bool throughSequences) {
    std::vector<Frames> tracks;
    std::map<const Scene*, int> met;
    std::map<std::pair<std::string, int>, std::size_t> known;
    for (const Subject& subject : subjects) {
        std::size_t track = tracks.size();
        if (throughSequences && !subject.scene->sequence.empty()) {
            track = known.try_emplace({subject.scene->sequence, met[subject.scene]++}, track).first->second;
        }
        tracks.resize(std::max(tracks.size(), track + 1));
        tracks[track].push_back(&subject);
    }
    return tracks;
}

} // namespace

VirtualSamples::VirtualSamples(std::span<const Subject> cats, std::span<const Subject> falseHeads,
                               const SvmRecipe& recipe, Seed seed) {
    for (int turn = 1; recipe.uses(Transformation::Rotation) && turn <= recipe.turns; ++turn) {
        angles_.insert(angles_.end(), {turn * recipe.angle / recipe.turns, -turn * recipe.angle / recipe.turns});
    }
    sides_ = recipe.uses(Transformation::Mirror) ? 2 : 1;
    if (recipe.uses(Transformation::Shift)) {
        shifts_.insert(shifts_.end(), {{1, 0}, {-1, 0}, {0, 1}, {0, -1}});
    }
    add(cats, true, recipe, seed / 0);
    add(falseHeads, false, recipe, seed / 1);
}

void VirtualSamples::add(std::span<const Subject> subjects, bool isCat, const SvmRecipe& recipe, Seed seed) {
    const std::vector<Frames> tracks = followed(subjects, recipe.uses(Transformation::Motion));
    std::vector<std::vector<View>> views(tracks.size());
    parallelFor(tracks.size(), [&](std::size_t track) {
        for (const Subject* frame : tracks[track]) {
            // The same for each frame, so that they differ by their motion alone.
            Random random(seed / track);
            views[track].push_back(viewOfHead(*frame, kViews, random));
        }
    });
    Random random(seed);
    for (std::vector<View>& frames : views) {
        const std::size_t all = frames.size() * angles_.size() * sides_ * shifts_.size();
        if (recipe.copies == 0) {
            samples_.push_back({views_.size(), 0, all, isCat});
        }
        for (int copy = 0; copy < recipe.copies; ++copy) {
            samples_.push_back({views_.size(), static_cast<std::size_t>(random.below(all)), 1, isCat});
        }
        std::ranges::move(frames, std::back_inserter(views_));
    }
}

VirtualSamples::Transformed VirtualSamples::make(std::size_t sample, std::size_t transformation) const {
    const std::size_t index = samples_[sample].firstTransformation + transformation;
    const Point& shift = shifts_[index % shifts_.size()];
    const bool mirrored = index / shifts_.size() % sides_ == 1;
    const std::size_t turn = samples_[sample].firstView * angles_.size() + index / shifts_.size() / sides_;

    Workspace& work = workspaces_.local();
    if (work.turn != turn) {
        const View& view = views_[turn / angles_.size()];
        const Similarity move{.degrees = angles_[turn % angles_.size()]};
        work.turned = warp(view.scene, move, squareAround(move(view.subject).head, kReach), cv::BORDER_REPLICATE);
        work.turn = turn;
    }
    Label label = work.turned.cats.front();
    if (mirrored) {
        cv::flip(work.turned.grey, work.mirrored, 1);
        label = Similarity{.mirrored = true}(label);
        label.head.centre.x += work.mirrored.cols;
    }
    work.pyramid.build(Scene{mirrored ? work.mirrored : work.turned.grey}.view());
    const double pixel = label.head.radius / kHogHeadPixels;
    label.head.centre = {label.head.centre.x + shift.x * pixel, label.head.centre.y + shift.y * pixel};
    return {work.pyramid, label};
}

} // namespace fctf
