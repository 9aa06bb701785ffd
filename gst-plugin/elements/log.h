#pragma once

#include "base/element.h"

namespace fctf::gst {

const ElementClass& logClass();

} // namespace fctf::gst
