#include "files.h"

#include <cerrno>
#include <fstream>
#include <system_error>

#include <fctf/error.h>

namespace fctf {

std::string readFile(const std::filesystem::path& file, std::size_t limit) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(file, error);
    if (error) {
        throw Error(file.string() + ": " +
                    (error == std::errc::not_supported ? "not a regular file" : error.message()));
    }
    if (size > limit) {
        throw Error(file.string() + ": the file is over the limit of " + std::to_string(limit >> 20) + " MB");
    }
    std::string bytes(size, '\0');
    if (!std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
        throw Error(file.string() + ": " + std::generic_category().message(errno));
    }
    return bytes;
}

} // namespace fctf
