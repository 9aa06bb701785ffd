#pragma once

#include <string>

#include <fctf/export.h>
#include <fctf/report.h>

namespace fctf {

/// One line of JSON, without its line end. Bytes of a name that are not UTF-8 become U+FFFD.
FCTF_API std::string toJson(const PictureReport& report);
FCTF_API std::string toJson(const FrameReport& report);

} // namespace fctf
