#pragma once

#include <span>
#include <string>

#include "hierarchy.h"
#include "labels/labels.h"

namespace fctf {

/// Lines for people to read.
std::string describe(const ModelData& model);
std::string describe(std::span<const LabelledPicture> pictures);

} // namespace fctf
