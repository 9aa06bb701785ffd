#pragma once

#include <fctf/image.h>

#include "buffer.h"

namespace fctf {

/// The picture as it is displayed: its own pixels where a stride can do that, or else a copy in `storage`.
GreyView turnUpright(const GreyView& stored, Orientation orientation, Buffer<std::uint8_t>& storage);

} // namespace fctf
