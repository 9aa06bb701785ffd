#pragma once

#include <algorithm>
#include <filesystem>
#include <functional>
#include <vector>

#include <unistd.h>

#include "words.h"

namespace fctf {

/// In lower case, with its full stop.
inline std::string extensionOf(const std::filesystem::path& file) {
    return asWord(file.extension().string());
}

/// The files in a folder and its subfolders that are `wanted`, by name. Hidden files and folders are left out.
/// A subfolder that cannot be read goes to `unreadable`, if that is given, and is otherwise an error.
inline std::vector<std::filesystem::path>
filesIn(const std::filesystem::path& folder, bool (*wanted)(const std::filesystem::path&),
        const std::function<void(const std::filesystem::path&)>& unreadable = {}) {
    std::vector<std::filesystem::path> files;
    for (auto entry = std::filesystem::recursive_directory_iterator(folder); entry != end(entry); ++entry) {
        if (entry->path().filename().string().starts_with('.')) {
            entry.disable_recursion_pending();
        } else if (unreadable && entry->is_directory() && access(entry->path().c_str(), R_OK | X_OK) != 0) {
            unreadable(entry->path());
            entry.disable_recursion_pending();
        } else if (wanted(entry->path()) && !entry->is_directory()) {
            files.push_back(entry->path());
        }
    }
    std::ranges::sort(files);
    return files;
}

} // namespace fctf
