#pragma once

#include <fctf/detector.h>

namespace fctf {

/// Throws an Error if an option is out of range.
void checkOptions(const Options& options);

} // namespace fctf
