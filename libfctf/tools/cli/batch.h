#pragma once

#include <functional>
#include <span>

#include <fctf/json.h>

#include "commands.h"

namespace fctf::cli {

struct Job {
    std::filesystem::path picture;
    /// Where to write it with its cats drawn, if anywhere.
    std::filesystem::path drawing{};
};

/// Searches the pictures side by side, and hands each report to `use`, in order, with its job's index.
/// A picture that fails is reported and the rest are still done. Returns whether none failed.
bool searchPictures(std::span<const Job> jobs, const SearchArguments& search,
                    const std::function<void(std::size_t, const PictureReport&)>& use);

} // namespace fctf::cli
