#include "options.h"

#include <cmath>

#include <fctf/error.h>

namespace fctf {

void checkOptions(const Options& options) {
    if (!(options.threshold >= 0 && options.threshold <= 1)) {
        throw Error("the threshold must be from 0 to 1");
    }
    for (const double radius : {options.minRadius, options.maxRadius}) {
        if (radius != 0 && !(radius >= kSmallestRadius)) {
            throw Error("a head radius must be at least " + std::to_string(std::lround(kSmallestRadius)) +
                        " pixels, or 0 for the default");
        }
    }
    if (options.maxRadius != 0 && options.minRadius > options.maxRadius) {
        throw Error("the smallest head radius is over the largest");
    }
    if (options.threads < 0) {
        throw Error("the number of threads must not be negative");
    }
}

} // namespace fctf
