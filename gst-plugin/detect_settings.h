#pragma once

#include <fctf/stream.h>

#include "element.h"

namespace fctf::gst {

std::vector<GParamSpec*> detectProperties();

/// fctfdetect's properties as the library takes them, with the files that they name read.
struct DetectSettings {
    /// Throws an Error that names the file or the property. A file is read again only if its property has
    /// been set since `earlier`.
    explicit DetectSettings(Settings settings, const DetectSettings* earlier = nullptr);

    Settings values;
    Model model;
    StreamOptions options;
};

} // namespace fctf::gst
