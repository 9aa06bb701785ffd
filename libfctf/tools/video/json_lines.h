#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

// Files that grow by whole lines of JSON, and outlast a power cut or a full disk.
namespace fctf::video {

using Json = nlohmann::ordered_json;

/// An open file, which is closed when the last copy goes.
using Descriptor = std::shared_ptr<const int>;

/// Null if it fails.
Descriptor openFile(const std::filesystem::path& file, int flags);
/// Throws a LastingError with errno's cause.
[[noreturn]] void failToWrite(const std::filesystem::path& file);
void writeAll(const Descriptor& to, std::string_view bytes, const std::filesystem::path& file);

std::string lineOf(const Json& json);
/// Makes the file if need be, and adds all of the lines or none.
void appendLines(const std::filesystem::path& path, const std::vector<std::string>& lines);
/// Passes over a line that a power cut has torn.
void forEachLine(const std::filesystem::path& file, const std::function<void(Json&)>& use);
/// Empty if the object has no such string.
std::string textIn(const Json& json, const char* key);

} // namespace fctf::video
