#pragma once

#include <tbb/enumerable_thread_specific.h>

#include "hog.h"
#include "recipe.h"
#include "views/views.h"

namespace fctf {

/// The SVM's training set: views of cats and of false heads, each transformed only when it is asked for.
class VirtualSamples {
public:
    VirtualSamples(std::span<const Subject> cats, std::span<const Subject> falseHeads, const SvmRecipe& recipe,
                   Seed seed);

    [[nodiscard]] std::size_t count() const { return samples_.size(); }
    [[nodiscard]] std::size_t transformations(std::size_t sample) const { return samples_[sample].transformations; }
    [[nodiscard]] bool isCat(std::size_t sample) const { return samples_[sample].isCat; }

    /// Valid until this thread's next call.
    struct Transformed {
        const Pyramid& picture;
        Label label;
    };
    [[nodiscard]] Transformed make(std::size_t sample, std::size_t transformation) const;

private:
    /// A run of the transformations of the views from `firstView` on, which are the frames of one sequence.
    struct Sample {
        std::size_t firstView = 0;
        std::size_t firstTransformation = 0;
        std::size_t transformations = 0;
        bool isCat = false;
    };

    /// Turning takes the most time, so transformations that share a turn follow each other and reuse it.
    struct Workspace {
        std::optional<std::size_t> turn;
        Scene turned;
        cv::Mat mirrored;
        Pyramid pyramid;
    };

    void add(std::span<const Subject> subjects, bool isCat, const SvmRecipe& recipe, Seed seed);

    std::vector<double> angles_{0};
    std::size_t sides_ = 1;
    std::vector<Point> shifts_{Point()};
    std::vector<View> views_;
    std::vector<Sample> samples_;
    mutable tbb::enumerable_thread_specific<Workspace> workspaces_;
};

} // namespace fctf
