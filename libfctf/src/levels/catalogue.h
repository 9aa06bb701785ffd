#pragma once

#include <functional>

#include "level.h"

namespace fctf {

struct LevelKind {
    std::string_view tag;
    /// From its section of a model. Throws an Error unless that is safe to run.
    std::function<std::unique_ptr<const Level>(std::string_view bytes)> load;
};

/// Every level that a model may have. Entries run in this order, and so do the judges of each turn.
std::span<const LevelKind> levelKinds();

} // namespace fctf
