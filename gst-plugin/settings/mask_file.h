#pragma once

#include <string>

#include <fctf/stream.h>

namespace fctf::gst {

/// Reads a PNG or binary PGM file. Throws an Error that names it.
Mask readMask(const std::string& file);

} // namespace fctf::gst
