#pragma once

#include <atomic>

#include "folder.h"

namespace fctf::video {

/// Joins the folder's clips into one silent video, and returns its name; none if there is no clip.
std::optional<std::string> writeReel(Folder& folder, const std::atomic<bool>& stop);

} // namespace fctf::video
