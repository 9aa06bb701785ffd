#include "json_lines.h"

#include <fstream>

#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include "pipeline.h"

namespace fctf::video {

namespace fs = std::filesystem;

void failToWrite(const fs::path& file) {
    throw LastingError(file.string() + ": cannot write: " + std::generic_category().message(errno));
}

Descriptor openFile(const fs::path& file, int flags) {
    const int opened = open(file.c_str(), flags | O_CLOEXEC, 0666);
    return opened < 0 ? nullptr : Descriptor(new int(opened), [](const int* descriptor) {
        close(*descriptor);
        delete descriptor;
    });
}

void writeAll(const Descriptor& to, std::string_view bytes, const fs::path& file) {
    while (!bytes.empty()) {
        const ssize_t written = write(*to, bytes.data(), bytes.size());
        if (written < 0) {
            failToWrite(file);
        }
        bytes.remove_prefix(written);
    }
    fdatasync(*to);
}

std::string lineOf(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void appendLines(const fs::path& path, const std::vector<std::string>& lines) {
    const Descriptor file = openFile(path, O_RDWR | O_CREAT | O_APPEND);
    if (!file) {
        failToWrite(path);
    }
    if (lines.empty()) {
        return;
    }
    const off_t size = lseek(*file, 0, SEEK_END);
    char last = '\n';
    std::string text = size > 0 && pread(*file, &last, 1, size - 1) == 1 && last != '\n' ? "\n" : "";
    for (const std::string& line : lines) {
        text += line + '\n';
    }
    try {
        writeAll(file, text, path);
    } catch (const Error&) {
        // A full disk leaves no half line.
        std::error_code refused;
        fs::resize_file(path, size, refused);
        throw;
    }
}

void forEachLine(const fs::path& file, const std::function<void(Json&)>& use) {
    std::ifstream stream(file);
    std::size_t number = 1;
    for (std::string line; std::getline(stream, line); ++number) {
        // No line of ours is nested deeply, and copying one would need the stack.
        Json json = Json::parse(
            line, [](int depth, Json::parse_event_t, Json&) { return depth < 8; }, false);
        try {
            if (json.is_object()) {
                use(json);
            }
        } catch (const Json::exception&) {
            throw Error(file.string() + ": line " + std::to_string(number) + " is not as fctf writes them");
        }
    }
}

std::string textIn(const Json& json, const char* key) {
    return json.contains(key) && json[key].is_string() ? json[key].get<std::string>() : "";
}

} // namespace fctf::video
