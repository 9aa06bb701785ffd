#pragma once

#include <functional>

#include "hierarchy.h"
#include "views/scene.h"

namespace fctf {

/// Pictures at their own size, as detection will see them. Each is read when it is wanted, as they may be large.
struct Originals {
    std::size_t count = 0;
    std::function<Scene(std::size_t)> read;
};

/// What the model nearly takes for a cat in the pictures, and then its earlier decoys. None hides a labelled cat.
std::vector<Descriptor> mineDecoys(const ModelData& model, const Originals& pictures);

} // namespace fctf
