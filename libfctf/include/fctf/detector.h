#pragma once

#include <memory>
#include <vector>

#include <fctf/cat.h>
#include <fctf/export.h>
#include <fctf/image.h>
#include <fctf/model.h>

namespace fctf {

/// The least that Options::minRadius may be. A smaller head has too few pixels to be told from anything.
inline constexpr double kSmallestRadius = 4;

struct Options {
    /// The lowest score reported, from 0 to 1. With 0, every alarm that survives the search is.
    double threshold = 0.5;
    /// The smallest head sought, in pixels. With 0, a thirtieth of the shorter side, kept from 12 to 24;
    /// a cat that is found by its body may then have a smaller one.
    double minRadius = 0;
    /// The largest head sought. With 0, one that fills the picture.
    double maxRadius = 0;
    /// With 0, every core. Results do not depend on it.
    int threads = 0;

    FCTF_COMPARABLE(Options);
};

/// Finds cats in independent pictures. It keeps its working memory between calls, so give each calling
/// thread its own; they can all share one Model.
class FCTF_API Detector {
public:
    /// Throws an Error if an option is out of range.
    explicit Detector(Model model = Model::builtIn(), const Options& options = {});
    Detector(Detector&&) noexcept;
    Detector& operator=(Detector&&) noexcept;
    ~Detector();

    /// The cats in the picture, best score first. Throws an Error if the view is empty or malformed.
    std::vector<Cat> detect(const GreyView& picture);
    std::vector<Cat> detect(const ImageView& picture);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace fctf
