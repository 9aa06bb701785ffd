#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "commands.h"
#include "labels/labels.h"

// No command replaces one of its inputs, one of its outputs with another, or a file that fctf did not make.
namespace fctf::cli {

/// Throws an Error, before any long work, if `output` is one of the other files or pictures, cannot be written,
/// or holds something that does not begin with `opening`, as every output of its kind does.
void checkOutput(const std::filesystem::path& output, std::string_view opening,
                 const std::vector<std::filesystem::path>& others, std::span<const LabelledPicture> pictures);

/// Moves each job's drawing into the folder. The second cat.jpg becomes cat-2.jpg.
/// Throws an Error if one would replace anything but an earlier drawing.
void placeDrawings(std::vector<Job>& jobs, const std::filesystem::path& folder, const std::filesystem::path& model);

} // namespace fctf::cli
