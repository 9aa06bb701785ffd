#pragma once

#include "base/element.h"

namespace fctf::gst {

const ElementClass& overlayClass();

} // namespace fctf::gst
