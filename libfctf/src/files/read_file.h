#pragma once

#include <filesystem>
#include <string>

namespace fctf {

/// The whole of a file. Throws an Error that names it if it cannot be read or has over `limit` bytes.
std::string readFile(const std::filesystem::path& file, std::size_t limit);

} // namespace fctf
