#pragma once

#include <fctf/stream.h>

#include "base/properties.h"

namespace fctf::gst {

std::vector<GParamSpec*> detectProperties();

/// These read the files that the properties name, and throw an Error that names the file or the property.
Model modelOf(const Properties& properties);
StreamOptions optionsOf(const Properties& properties);

} // namespace fctf::gst
