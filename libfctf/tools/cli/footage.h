#pragma once

#include "commands.h"
#include "console.h"
#include "labels/labels.h"

// Labels for photos and clips that come without any. A clip's frames are written to a folder beside the labels.
namespace fctf::cli {

/// The file itself, or the pictures and videos in a folder and its subfolders. Throws an Error if there is none.
std::vector<std::filesystem::path> footageAt(const std::filesystem::path& path);

/// Frames from all through each clip.
std::vector<LabelledPicture> catFreeFrames(const std::vector<std::filesystem::path>& clips,
                                           const ImportArguments& arguments, Attempts& attempts);

/// Finds the one cat in each picture and clip of the arguments' paths, and gives it their name. It says which files it
/// leaves out, and why.
std::vector<LabelledPicture> namedCats(const ImportArguments& arguments, Attempts& attempts);

} // namespace fctf::cli
