#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <fctf/cat.h>

namespace fctf {

/// A cat has a head, a body or both.
struct Label {
    /// Its radius is 0 if only the body is labelled.
    Circle head;
    std::optional<Point> belly{};
    /// Probably a cat: neither a positive nor a negative.
    bool ignore = false;
    /// In degrees, clockwise.
    std::optional<double> tilt{};
    /// Around what is visible of the cat.
    std::optional<Box> body{};
    /// Which cat it is, if that is known.
    std::string name{};

    [[nodiscard]] bool hasHead() const { return head.radius > 0; }

    bool operator==(const Label&) const = default;
};

struct LabelledPicture {
    std::filesystem::path file;
    std::vector<Label> cats;
    /// Names the video that it is a frame of, if any.
    std::string sequence{};
    /// Where a labels file first names it, and then where it gives each cat.
    std::vector<int> lines{};

    bool operator==(const LabelledPicture& other) const {
        return file == other.file && cats == other.cats && sequence == other.sequence;
    }
};

/// The pictures of a labels.csv, in order of first mention. Throws an Error that names the file and the line.
std::vector<LabelledPicture> readLabels(const std::filesystem::path& file);
std::vector<LabelledPicture> parseLabels(std::string_view text, const std::filesystem::path& file);

/// Writes a labels.csv that names the pictures from its own folder. Throws an Error that names it.
void writeLabels(const std::filesystem::path& file, std::span<const LabelledPicture> pictures);

} // namespace fctf
