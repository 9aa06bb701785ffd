#include <fctf/model.h>

#include <map>
#include <mutex>

#include "files.h"
#include "model_format.h"

namespace fctf {

Model Model::builtIn() {
    static const Model kCat(std::make_shared<Hierarchy>(decodeModel(embeddedCatModel(), "the built-in model")));
    return kCat;
}

Model Model::load(const std::filesystem::path& file) {
    const std::string bytes = readFile(file, kMaxModelBytes);
    static std::mutex mutex;
    static std::map<std::string, std::weak_ptr<const Hierarchy>> inUse;
    const std::scoped_lock lock(mutex);
    std::erase_if(inUse, [](const auto& entry) { return entry.second.expired(); });
    std::weak_ptr<const Hierarchy>& entry = inUse[bytes];
    std::shared_ptr<const Hierarchy> hierarchy = entry.lock();
    if (!hierarchy) {
        hierarchy = std::make_shared<Hierarchy>(decodeModel(bytes, file.string()));
        entry = hierarchy;
    }
    return Model(std::move(hierarchy));
}

} // namespace fctf
