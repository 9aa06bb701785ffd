#pragma once

#include <span>
#include <string>

#include <gst/video/video.h>

#include <fctf/draw.h>

namespace fctf::gst {

/// The same caps with the feature that promises overlay-composition meta.
std::string withCompositionFeature(std::string caps);

/// Switches a negotiated source pad to overlay-composition meta, if downstream both accepts it in the caps and
/// asks for it. A sink that takes any caps does not draw it, and a scaler would misplace it.
bool negotiateComposition(GstPad* source);

/// Adds one small rectangle a drawing to the buffer's composition, or to a new one.
void attachComposition(GstBuffer* buffer, std::span<const Drawing> drawings);

} // namespace fctf::gst
