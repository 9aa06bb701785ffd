#pragma once

#include <filesystem>
#include <memory>

#include <fctf/export.h>

namespace fctf {

class Hierarchy;

/// A trained detector. It never changes, so its copies share one instance, on any number of threads.
class FCTF_API Model {
public:
    /// The cat model that is compiled into the library.
    static Model builtIn();

    /// Throws an Error that names the file if it is missing, cut short, damaged or from a newer fctf.
    /// A file with the same bytes as a model that is still in use gives that same instance.
    static Model load(const std::filesystem::path& file);

    explicit Model(std::shared_ptr<const Hierarchy> hierarchy) : hierarchy_(std::move(hierarchy)) {}

    [[nodiscard]] const Hierarchy& hierarchy() const { return *hierarchy_; }

private:
    std::shared_ptr<const Hierarchy> hierarchy_;
};

} // namespace fctf
