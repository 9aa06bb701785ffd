#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include <gst/gst.h>

namespace fctf::gst {

inline constexpr auto kSetBeforeStart =
    static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | int{GST_PARAM_MUTABLE_READY});
inline constexpr auto kSetAnyTime =
    static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | int{GST_PARAM_MUTABLE_PLAYING});

/// The values of an element's properties at one moment.
class Settings {
public:
    /// `getter` is the g_value_get function of the property's type.
    template <typename T> T value(std::string_view name, T (*getter)(const GValue*)) const {
        return getter(find(name).get());
    }
    [[nodiscard]] bool flag(std::string_view name) const { return value(name, g_value_get_boolean) != FALSE; }
    /// Empty if it is not set.
    [[nodiscard]] std::string text(std::string_view name) const;

    /// Whether the property has been set between the two moments, even to the same value.
    [[nodiscard]] bool setSince(const Settings& earlier, std::string_view name) const {
        return find(name) != earlier.find(name);
    }

    bool operator==(const Settings& other) const { return values_ == other.values_; }

private:
    friend class Properties;
    using Value = std::shared_ptr<const GValue>;

    [[nodiscard]] const Value& find(std::string_view name) const;

    std::span<GParamSpec* const> specs_;
    std::vector<Value> values_;
};

/// An element's properties. Any thread may use them.
class Properties {
public:
    explicit Properties(std::span<GParamSpec* const> specs);

    void set(std::size_t index, const GValue* value);
    void get(std::size_t index, GValue* value) const;

    [[nodiscard]] Settings now() const;

    /// Takes back the changes from `good` to `bad`, but not any that came later.
    void undo(const Settings& bad, const Settings& good);

private:
    /// Guards settings_; no other lock is taken under it.
    mutable std::mutex mutex_;
    Settings settings_;
};

} // namespace fctf::gst
