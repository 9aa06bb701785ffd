#pragma once

#include <stdexcept>

#include <fctf/export.h>

namespace fctf {

/// Bad input or a failed file operation. The message names the file or value and the cause.
class FCTF_API Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

} // namespace fctf
