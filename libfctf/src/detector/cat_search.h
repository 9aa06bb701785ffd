#pragma once

#include <functional>

#include "hierarchy.h"

// The hierarchy's search, on the threads of the current arena.
namespace fctf {

/// Every entry with its judges, and then those that complete a pose: one candidate for each likely cat. The
/// threshold only saves work, on candidates that cannot reach it.
std::vector<Candidate> findCandidates(const Hierarchy& hierarchy, const Query& query, double threshold = 0);

/// The pose to report in a picture of that size, with its calibrated score.
Cat catOf(const Candidate& candidate, const Calibration& calibration, int width, int height);

using CatFilter = std::function<bool(const Cat&)>;

/// Those that reach the threshold and are `wanted`, one for each cat, best score first.
std::vector<Cat> findCats(const Hierarchy& hierarchy, const Query& query, double threshold,
                          const CatFilter& wanted = {});

/// With the names that the model can give them from this one picture.
std::vector<Cat> named(std::vector<Cat> cats, const Hierarchy& hierarchy, const Pyramid& picture);

} // namespace fctf
