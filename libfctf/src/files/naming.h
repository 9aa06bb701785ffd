#pragma once

#include <string>

#include <fctf/error.h>

namespace fctf {

/// Does the work, and puts `place`, such as a file's name, before the message of any Error that it throws.
template <typename Work> decltype(auto) naming(const std::string& place, const Work& work) {
    try {
        return work();
    } catch (const Error& error) {
        throw Error(place + ": " + error.what());
    }
}

} // namespace fctf
