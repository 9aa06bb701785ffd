#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include <fctf/cat.h>

namespace fctf {

struct Label {
    Circle head;
    std::optional<Point> belly{};
    /// Probably a cat: neither a positive nor a negative.
    bool ignore = false;

    bool operator==(const Label&) const = default;
};

struct LabelledPicture {
    std::filesystem::path file;
    std::vector<Label> cats;

    bool operator==(const LabelledPicture&) const = default;
};

/// The pictures of a labels.csv, in order of first mention. Throws an Error that names the file and the line.
std::vector<LabelledPicture> readLabels(const std::filesystem::path& file);

} // namespace fctf
