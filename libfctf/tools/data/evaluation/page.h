#pragma once

#include "evaluation/scoring.h"

namespace fctf {

/// How every page begins.
inline constexpr std::string_view kPageOpening =
    R"(<!DOCTYPE html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">)"
    "<title>fctf evaluation</title>";

struct PageHeading {
    std::string labels;
    std::string model;
    std::string criterion;
    /// At which cats count as found. The alarms must include all that reach it.
    double threshold = 0;
};

/// One HTML page that needs no other file: the curve, recall by size and tilt, and the worst errors as pictures.
/// `files` are those of `pictures`. Throws an Error if one that it shows can no longer be read.
std::string reportPage(const PageHeading& heading, std::span<const ScoredPicture> pictures,
                       std::span<const std::filesystem::path> files, Criterion criterion);

} // namespace fctf
