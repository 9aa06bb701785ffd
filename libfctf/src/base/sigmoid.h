#pragma once

#include <cmath>

namespace fctf {

inline double sigmoid(double logOdds) {
    return 1 / (1 + std::exp(-logOdds));
}

} // namespace fctf
