#pragma once

#include <filesystem>
#include <string>

#include <fctf/error.h>

namespace fctf {

/// Does the work, and puts `place`, such as a file's name, before the message of any Error that it throws.
template <typename Work> decltype(auto) withErrorPrefix(const std::string& place, const Work& work) {
    try {
        return work();
    } catch (const Error& error) {
        throw Error(place + ": " + error.what());
    }
}

/// The whole of a file. Throws an Error that names it if it cannot be read or has over `limit` bytes.
std::string readFile(const std::filesystem::path& file, std::size_t limit);

} // namespace fctf
