#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <fctf/cat.h>
#include <fctf/export.h>

namespace fctf {

struct PictureReport {
    std::string image;
    int width = 0;
    int height = 0;
    std::vector<Cat> cats;
};

struct FrameReport {
    /// From 0.
    std::uint64_t frame = 0;
    /// In seconds; none if the frame has no timestamp.
    std::optional<double> pts;
    /// False when the poses are carried over from an earlier frame.
    bool fresh = true;
    int width = 0;
    int height = 0;
    /// A head's width over its height in the frame's pixels: 1 unless the picture is squeezed.
    double headAspect = 1;
    std::vector<Cat> cats;
};

/// One line of JSON, without its line end. Bytes of a name that are not UTF-8 become U+FFFD.
FCTF_API std::string toJson(const PictureReport& report);
FCTF_API std::string toJson(const FrameReport& report);

} // namespace fctf
