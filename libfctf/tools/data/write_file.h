#pragma once

#include <filesystem>
#include <string_view>

namespace fctf {

/// Replaces the file whole or not at all. Throws an Error that names it.
void writeFile(const std::filesystem::path& file, std::string_view bytes);

/// Throws the Error that writeFile() would, before long work is spent on the contents.
void checkWritable(const std::filesystem::path& file);

} // namespace fctf
