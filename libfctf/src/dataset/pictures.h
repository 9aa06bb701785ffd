#pragma once

#include <filesystem>
#include <vector>

#include <opencv2/core.hpp>

namespace fctf {

enum class Colours { Grey, Bgr };

/// 8 bits, turned as its EXIF orientation says. Throws an Error that names the file.
cv::Mat readPicture(const std::filesystem::path& file, Colours colours);

/// In the format that the name's extension gives. Throws an Error that names the file.
void writePicture(const std::filesystem::path& file, const cv::Mat& picture);

/// The pictures in a folder and its subfolders, by name. Hidden files and folders are left out.
std::vector<std::filesystem::path> picturesIn(const std::filesystem::path& folder);

} // namespace fctf
