#pragma once

#include <optional>

#include <fctf/cat.h>

namespace fctf {

/// A head, and what each level has found for it. A level that the model lacks leaves its score at 0.
struct Candidate {
    Circle head;
    std::optional<double> tilt{};
    /// As in HeadCluster.
    double peak = 0;
    double support = 0;
    double screen = 0;
    double network = 0;
    double svm = 0;
    /// The score of the last level that saw it, which is enough to rank the candidates for one head.
    double latest = 0;
    /// In nats, for looking like a decoy.
    double penalty = 0;
};

} // namespace fctf
