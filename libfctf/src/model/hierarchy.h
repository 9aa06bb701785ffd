#pragma once

#include <string>

#include "belly/search.h"
#include "head/head_level.h"
#include "model/calibration.h"

namespace fctf {

/// All that a model file holds.
struct ModelData {
    /// The recipe and seed that made it, for people to read.
    std::string origin;
    HeadLevel head;
    BellyLevel belly;
    Calibration calibration;

    bool operator==(const ModelData&) const = default;
};

/// A model made ready for searching.
class Hierarchy {
public:
    explicit Hierarchy(ModelData data)
        : head(std::move(data.head)), belly(std::move(data.belly)), calibration(data.calibration) {}

    const HeadLevel head;
    const BellySearch belly;
    const Calibration calibration;
};

} // namespace fctf
