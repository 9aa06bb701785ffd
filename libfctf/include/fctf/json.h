#pragma once

#include <string>

#include <fctf/export.h>
#include <fctf/report.h>

namespace fctf {

/// "enter", "leave", "zone-enter" or "zone-leave".
FCTF_API const char* nameOf(Event::Type type);

/// One line of JSON, without its line end. Bytes of a name that are not UTF-8 become U+FFFD.
FCTF_API std::string toJson(const PictureReport& report);
FCTF_API std::string toJson(const FrameReport& report);

} // namespace fctf
