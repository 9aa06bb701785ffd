#include "importing/formats.h"

#include <sstream>

#include <nlohmann/json.hpp>

#include <fctf/error.h>
#include <fctf/image.h>

#include "files.h"
#include "words.h"

namespace fctf {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kMaxAnnotationBytes = std::size_t{1} << 30;

constexpr int kMaxNesting = 100;

// nlohmann has no such limit, and copies and compares values by recursion.
void checkNesting(std::string_view json) {
    int depth = 0;
    bool quoted = false;
    for (std::size_t i = 0; i < json.size(); ++i) {
        const char mark = json[i];
        if (quoted) {
            quoted = mark != '"';
            i += mark == '\\' ? 1 : 0;
        } else if (mark == '"') {
            quoted = true;
        } else if (mark == ']' || mark == '}') {
            --depth;
        } else if ((mark == '[' || mark == '{') && ++depth > kMaxNesting) {
            throw Error("its values are nested over the limit of " + std::to_string(kMaxNesting) + " deep");
        }
    }
}

std::vector<Annotation> readJson(const std::string& text, const std::filesystem::path& file) {
    checkNesting(text);
    // JSON Lines are values in a row, and the other formats are one.
    std::istringstream stream(text);
    std::vector<Annotation> annotations;
    for (int count = 1; !(stream >> std::ws).eof(); ++count) {
        Json value;
        stream >> value;
        if (value.contains("shapes")) {
            annotations.push_back(readLabelMe(value, file));
        } else if (value.contains("images")) {
            std::ranges::move(readCoco(value, file), std::back_inserter(annotations));
        } else if (value.contains("cats") && value.contains("image")) {
            annotations.push_back(readReport(value, file));
        } else if (value.contains("cats")) {
            throw Error("this log is of a video, and names no pictures; save the frames and run fctf detect on them");
        } else {
            throw Error("value " + std::to_string(count) + " is not COCO, LabelMe or the output of fctf detect");
        }
    }
    if (annotations.empty()) {
        throw Error("it lists no pictures");
    }
    return annotations;
}

} // namespace

bool isAnnotationFile(const std::filesystem::path& file) {
    const std::string extension = asWord(file.extension().string());
    return extension == ".xml" || extension == ".cat" || extension == ".json" || extension == ".jsonl";
}

std::vector<Annotation> readAnnotations(const std::filesystem::path& file) {
    return parseAnnotations(readFile(file, kMaxAnnotationBytes), file);
}

std::vector<Annotation> parseAnnotations(const std::string& text, const std::filesystem::path& file) {
    const std::string extension = asWord(file.extension().string());
    try {
        if (extension == ".xml") {
            return {readVoc(text, file)};
        }
        return extension == ".cat" ? std::vector{readLandmarks(withoutByteOrderMark(text), file)}
                                   : readJson(text, file);
    } catch (const Error& error) {
        throw Error(file.string() + ": " + error.what());
    } catch (const Json::exception& error) {
        const std::string cause = error.what();
        throw Error(file.string() +
                    ": not valid as UTF-8 JSON of COCO, LabelMe or fctf detect: " + cause.substr(cause.find(' ') + 1));
    }
}

cv::Size sizeIn(const Json& object, const char* width, const char* height) {
    const auto side = [&](const char* key) {
        return object.contains(key) && object[key].is_number() ? cvRound(coordinateOf(object[key])) : 0;
    };
    return {side(width), side(height)};
}

std::int64_t wholeOf(const Json& number) {
    const double value = number;
    if (number.is_number_float() && !(std::abs(value) < 0x1p63 && value == std::floor(value))) {
        throw Error(cv::format("%g is too large, or not a whole number", value));
    }
    return number;
}

double coordinateOf(double value) {
    if (!(std::abs(value) <= 2 * kMaxImageSide)) {
        throw Error(cv::format("%g is no place in a picture", value));
    }
    return value;
}

} // namespace fctf
