#pragma once

#include <functional>

#include "head/clusters.h"
#include "hierarchy.h"

namespace fctf {

/// Whether a head lies where the caller wants cats, and has a size that it wants.
using HeadFilter = std::function<bool(const Circle&)>;

inline bool anyHead(const Circle& /*head*/) {
    return true;
}

/// Candidates that lie on the first and best of them, so that at most one is likely to be a head.
using Rivals = std::vector<Candidate>;

/// Best group first. Each is the work of one thread, from here to its cats.
std::vector<Rivals> rivalsAmong(std::span<const HeadCluster> clusters);

/// Shows the rivals to the screen, and then to the network and the SVM, unless they lie on a head that is sure.
/// Those that are not rejected come back with their heads corrected, and with one for each head.
std::vector<Candidate> judge(const Hierarchy& hierarchy, const Pyramid& pyramid, const Rivals& rivals,
                             const HeadFilter& wanted);

/// Both steps, on the threads of the current arena.
std::vector<Candidate> examine(const Hierarchy& hierarchy, const Pyramid& pyramid,
                               std::span<const HeadCluster> clusters, const HeadFilter& wanted = anyHead);

} // namespace fctf
