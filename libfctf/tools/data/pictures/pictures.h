#pragma once

#include <array>
#include <filesystem>
#include <vector>

#include <opencv2/core.hpp>

namespace fctf {

enum class Colours { Grey, Bgr };

inline constexpr std::array kPictureExtensions{".jpg",  ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff",
                                               ".heic", ".heif", ".hif", ".avif", ".gif", ".bmp",  ".pgm", ".ppm"};

/// 8 bits, turned as its EXIF orientation says, and grey where it is transparent.
/// Throws an Error with only the cause.
cv::Mat decodePicture(std::string_view bytes, Colours colours);

/// Likewise. Throws an Error that names the file.
cv::Mat readPicture(const std::filesystem::path& file, Colours colours);

/// Whether the name is that of a JPEG or a PNG file.
bool isWritablePicture(const std::filesystem::path& file);

/// Grey or BGR, under such a name. Throws an Error that names the file.
void writePicture(const std::filesystem::path& file, const cv::Mat& picture);

/// Whether writePicture() made the file, as its metadata say.
bool isOwnPicture(const std::filesystem::path& file);

bool hasPictureExtension(const std::filesystem::path& file);

/// The file itself, or the pictures in a folder and its subfolders, by name, but for hidden ones.
/// Throws an Error if there is none.
std::vector<std::filesystem::path> picturesAt(const std::filesystem::path& path);

} // namespace fctf
