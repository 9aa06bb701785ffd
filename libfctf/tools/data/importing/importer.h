#pragma once

#include <fctf/model.h>

#include "importing/assembly.h"

namespace fctf {

struct ImportOptions {
    Vocabulary vocabulary;
    /// Where the pictures and the trimaps are, if not where their sets keep them.
    std::filesystem::path pictures{};
    std::filesystem::path trimaps{};
    /// Proposes the heads of cats that have only a box or an outline.
    std::optional<Model> headFinder{};
};

struct Imported {
    LabelledPicture picture;
    /// Whether a cat has no head, which makes the picture useless.
    bool headless = false;
};

/// Throws an Error, which names the annotation's file, if its picture is missing or does not fit it.
Imported importPicture(const Annotation& annotation, const ImportOptions& options);

} // namespace fctf
