#pragma once

#include <algorithm>
#include <filesystem>
#include <vector>

#include "words.h"

namespace fctf {

/// In lower case, with its full stop.
inline std::string extensionOf(const std::filesystem::path& file) {
    return asWord(file.extension().string());
}

/// The files in a folder and its subfolders that are `wanted`, by name. Hidden files and folders are left out.
inline std::vector<std::filesystem::path> filesIn(const std::filesystem::path& folder,
                                                  bool (*wanted)(const std::filesystem::path&)) {
    std::vector<std::filesystem::path> files;
    for (auto entry = std::filesystem::recursive_directory_iterator(folder); entry != end(entry); ++entry) {
        if (entry->path().filename().string().starts_with('.')) {
            entry.disable_recursion_pending();
        } else if (wanted(entry->path()) && !entry->is_directory()) {
            files.push_back(entry->path());
        }
    }
    std::ranges::sort(files);
    return files;
}

} // namespace fctf
