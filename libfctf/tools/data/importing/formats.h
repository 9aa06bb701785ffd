#pragma once

#include <nlohmann/json_fwd.hpp>

#include "importing/annotation.h"

// Each reader throws an Error, or one of nlohmann's, that gives the cause but not the file.
namespace fctf {

/// Whether the file's name is that of a format below.
bool isAnnotationFile(const std::filesystem::path& file);

/// Chooses the format by the file's name and contents. Throws an Error that names the file.
std::vector<Annotation> readAnnotations(const std::filesystem::path& file);
std::vector<Annotation> parseAnnotations(const std::string& text, const std::filesystem::path& file);

/// PASCAL VOC. In Oxford-IIIT Pet's files the box is the head, and there is a trimap.
Annotation readVoc(std::string_view xml, const std::filesystem::path& file);
/// The nine points of the CAT set.
Annotation readLandmarks(std::string_view text, const std::filesystem::path& file);
std::vector<Annotation> readCoco(const nlohmann::json& document, const std::filesystem::path& file);
Annotation readLabelMe(const nlohmann::json& document, const std::filesystem::path& file);
/// One line of `fctf detect`.
Annotation readReport(const nlohmann::json& line, const std::filesystem::path& file);

/// Empty unless the object gives both as numbers.
cv::Size sizeIn(const nlohmann::json& object, const char* width, const char* height);

/// Throws an Error unless it is a whole number that fits, such as 3 or 3.0.
std::int64_t wholeOf(const nlohmann::json& number);

/// Throws an Error unless it could be a coordinate in a picture.
double coordinateOf(double value);

} // namespace fctf
