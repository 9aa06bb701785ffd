#pragma once

#include <filesystem>
#include <string_view>

namespace fctf {

/// Replaces the file, or the one that it links to, whole or not at all, and waits for the disk. It keeps its
/// permissions. Throws an Error that names it.
void writeFile(const std::filesystem::path& file, std::string_view bytes);

/// Throws the Error that writeFile() would, before long work is spent on the contents.
void checkWritable(const std::filesystem::path& file);

} // namespace fctf
