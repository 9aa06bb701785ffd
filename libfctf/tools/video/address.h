#pragma once

#include "input.h"

namespace fctf::video {

/// A camera as its user gives it.
struct Address {
    Source source;
    /// Safe to show: it has no login, no query, and no part of the path that sets a value.
    std::string name;

    /// A URI, a device or a file. Throws an Error, which shows no password, if GStreamer cannot open such a thing.
    explicit Address(const std::string& text);

    /// The message without the address and its password.
    [[nodiscard]] std::string hiddenIn(std::string message) const;
};

} // namespace fctf::video
