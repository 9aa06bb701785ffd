#pragma once

#include <fctf/model.h>

#include "importing/annotation.h"

namespace fctf {

enum class Part { Other, Head, Body, Belly, Eyes, Ignore };

/// What the classes of a set stand for.
struct Vocabulary {
    /// The user's own names, beside the usual ones.
    std::vector<std::string> heads;
    std::vector<std::string> bodies;

    [[nodiscard]] Part partOf(const Shape& shape) const;
};

struct ImportOptions {
    Vocabulary vocabulary;
    /// Where the pictures and the trimaps are, if not where their sets keep them.
    std::filesystem::path pictures{};
    std::filesystem::path trimaps{};
    /// Proposes the heads of cats that have only a body.
    std::optional<Model> headFinder{};
};

/// The file itself, or the annotations in a folder and its subfolders. Throws an Error if there is none.
std::vector<std::filesystem::path> annotationsAt(const std::filesystem::path& path, const ImportOptions& options);

/// Throws an Error, which names the annotation's file, if its picture is missing.
std::filesystem::path pictureOf(const Annotation& annotation, const ImportOptions& options);

/// Puts a picture's heads together with their bodies, bellies and eyes. A body without a head takes that of the first
/// alarm in it. A belly that is nobody's becomes a label with neither. Throws an Error if a shape of a cat is faulty.
std::vector<Label> assemble(std::span<const Shape> shapes, const Vocabulary& vocabulary, std::span<const Cat> alarms);

/// The cats of the annotation's picture. Gives none if it has a cat with neither a head nor a body, which training
/// would take for background. Throws an Error, which names the annotation's file, if the picture cannot be read or
/// does not fit it.
std::optional<std::vector<Label>> importCats(const Annotation& annotation, const std::filesystem::path& picture,
                                             const ImportOptions& options);

} // namespace fctf
