#include "base/properties.h"

#include <algorithm>

namespace fctf::gst {

Properties::Properties(std::span<GParamSpec* const> specs) : specs_(specs), values_(specs.size()) {
    for (std::size_t i = 0; i < specs.size(); ++i) {
        g_param_value_set_default(specs[i], g_value_init(&values_[i], specs[i]->value_type));
    }
}

Properties::~Properties() {
    for (GValue& value : values_) {
        g_value_unset(&value);
    }
}

void Properties::set(std::size_t index, const GValue* value) {
    const std::scoped_lock lock(mutex_);
    g_value_copy(value, &values_[index]);
    changed_ = true;
}

void Properties::get(std::size_t index, GValue* value) const {
    const std::scoped_lock lock(mutex_);
    g_value_copy(&values_[index], value);
}

std::string Properties::text(std::string_view name) const {
    const std::scoped_lock lock(mutex_);
    const char* text = g_value_get_string(&find(name));
    return text != nullptr ? text : "";
}

const GValue& Properties::find(std::string_view name) const {
    return values_.at(std::ranges::find(specs_, name, &GParamSpec::name) - specs_.begin());
}

} // namespace fctf::gst
