#pragma once

#include "base/element.h"

namespace fctf::gst {

const ElementClass& detectClass();

} // namespace fctf::gst
