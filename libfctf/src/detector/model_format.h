#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "hierarchy.h"

namespace fctf {

inline constexpr std::uint32_t kFormatVersion = 2;
inline constexpr std::size_t kMaxModelBytes = std::size_t{16} << 20;

std::string encodeModel(const ModelData& model);

/// Throws an Error that starts with `name` unless the bytes are a whole model, of any version so far, that is safe to
/// run.
ModelData decodeModel(std::string_view bytes, const std::string& name);

ModelData readModel(const std::filesystem::path& file);

/// The bytes of models/cat.fctf, in a source file that the build writes.
std::string_view embeddedCatModel();

} // namespace fctf
