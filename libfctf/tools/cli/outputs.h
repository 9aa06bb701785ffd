#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "batch.h"
#include "labels/labels.h"

// No command replaces one of its inputs, or one of its outputs with another.
namespace fctf::cli {

/// Throws an Error, before any long work, if `output` is one of the other files or pictures, or cannot be written.
void checkOutput(const std::filesystem::path& output, const std::vector<std::filesystem::path>& others,
                 std::span<const LabelledPicture> pictures);

/// Moves each job's drawing into the folder. The second cat.jpg becomes cat-2.jpg.
void placeDrawings(std::vector<Job>& jobs, const std::filesystem::path& folder, const std::filesystem::path& model);

} // namespace fctf::cli
