#pragma once

#include <optional>

#include <fctf/cat.h>

namespace fctf {

/// What a level makes of a head that it is shown.
struct Verdict {
    Circle head;
    double score = 0;
    /// In degrees, clockwise.
    std::optional<double> tilt{};
};

} // namespace fctf
