#pragma once

#include <filesystem>
#include <functional>

#include <fctf/image.h>

namespace fctf {

/// Whether the name is that of a video file.
bool isVideo(const std::filesystem::path& file);

/// Hands over the first frame, and then each that is at least `leastStep` seconds after the last one handed over, on
/// the caller's thread. Frames are upright, with square pixels, and last only for the call; seconds count from the
/// first. Throws an Error that names the file.
void forEachFrame(const std::filesystem::path& file, double leastStep,
                  const std::function<void(const GreyView& frame, double seconds)>& use);

} // namespace fctf
