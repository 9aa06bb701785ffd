#pragma once

#include <functional>
#include <string>

namespace fctf {

/// Is given a line for the user after each step of long work.
using Progress = std::function<void(const std::string&)>;

} // namespace fctf
