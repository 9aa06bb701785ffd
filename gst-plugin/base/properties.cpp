#include "base/properties.h"

#include <algorithm>

namespace fctf::gst {
namespace {

std::shared_ptr<const GValue> copyOf(const GValue* value) {
    return {static_cast<GValue*>(g_boxed_copy(G_TYPE_VALUE, value)),
            [](GValue* copy) { g_boxed_free(G_TYPE_VALUE, copy); }};
}

} // namespace

std::string Settings::text(std::string_view name) const {
    const char* text = value(name, g_value_get_string);
    return text != nullptr ? text : "";
}

const Settings::Value& Settings::find(std::string_view name) const {
    return values_.at(std::ranges::find(specs_, name, &GParamSpec::name) - specs_.begin());
}

Properties::Properties(std::span<GParamSpec* const> specs) {
    settings_.specs_ = specs;
    for (GParamSpec* spec : specs) {
        settings_.values_.push_back(copyOf(g_param_spec_get_default_value(spec)));
    }
}

void Properties::set(std::size_t index, const GValue* value) {
    const std::scoped_lock lock(mutex_);
    settings_.values_[index] = copyOf(value);
}

void Properties::get(std::size_t index, GValue* value) const {
    g_value_copy(now().values_[index].get(), value);
}

Settings Properties::now() const {
    const std::scoped_lock lock(mutex_);
    return settings_;
}

void Properties::undo(const Settings& bad, const Settings& good) {
    const std::scoped_lock lock(mutex_);
    for (std::size_t i = 0; i < settings_.values_.size(); ++i) {
        if (settings_.values_[i] == bad.values_[i]) {
            settings_.values_[i] = good.values_[i];
        }
    }
}

} // namespace fctf::gst
