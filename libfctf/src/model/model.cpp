#include <fctf/model.h>

#include "model/format.h"

namespace fctf {

// The bytes of models/cat.fctf, in a source file that the build writes.
std::string_view embeddedCatModel();

Model Model::builtIn() {
    static const Model kCat(std::make_shared<Hierarchy>(decodeModel(embeddedCatModel(), "the built-in model")));
    return kCat;
}

Model Model::load(const std::filesystem::path& file) {
    return Model(std::make_shared<Hierarchy>(readModel(file)));
}

} // namespace fctf
