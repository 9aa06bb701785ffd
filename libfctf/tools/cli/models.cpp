#include "commands.h"
#include "model_format.h"

namespace fctf::cli {
namespace {

bool isBuiltIn(const std::filesystem::path& name) {
    return name.empty() || name == "default";
}

} // namespace

ModelData modelNamed(const std::filesystem::path& name) {
    return isBuiltIn(name) ? decodeModel(embeddedCatModel(), "the built-in model") : readModel(name);
}

Model SearchArguments::loadModel() const {
    return isBuiltIn(model) ? Model::builtIn() : Model::load(model);
}

} // namespace fctf::cli
