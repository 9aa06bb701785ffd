#pragma once

#include <span>

#include "ferns.h"
#include "learners/samples.h"

namespace fctf {

/// A fern whose features are columns of a ResponseTable.
using TableFern = Fern<std::uint32_t>;

/// Chooses `depth` tests among the columns `candidates`, each the one that best parts the classes given those
/// before it. `rows` are samples of equal weight, the first half of them positive. The leaves are left at 0.
TableFern chooseTests(const ResponseTable& table, std::span<const std::uint32_t> candidates,
                      std::span<const std::uint32_t> rows, int depth);

} // namespace fctf
