#pragma once

#include <vector>

#include <fctf/cat.h>

namespace fctf {

/// Leaves one alarm a cat, best score first.
std::vector<Cat> suppress(std::vector<Cat> alarms);

bool areOneCat(const Cat& a, const Cat& b);

} // namespace fctf
