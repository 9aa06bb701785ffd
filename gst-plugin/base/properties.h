#pragma once

#include <atomic>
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

/// The values of an element's properties. Any thread may use them.
class Properties {
public:
    explicit Properties(std::span<GParamSpec* const> specs);
    Properties(const Properties&) = delete;
    Properties& operator=(const Properties&) = delete;
    ~Properties();

    void set(std::size_t index, const GValue* value);
    void get(std::size_t index, GValue* value) const;

    /// Whether any was set since the last call.
    bool takeChange() { return changed_.exchange(false); }

    /// `getter` is the g_value_get function of the property's type.
    template <typename T> T value(std::string_view name, T (*getter)(const GValue*)) const {
        const std::scoped_lock lock(mutex_);
        return getter(&find(name));
    }
    [[nodiscard]] bool flag(std::string_view name) const { return value(name, g_value_get_boolean) != FALSE; }
    /// Empty if it is not set.
    [[nodiscard]] std::string text(std::string_view name) const;

private:
    [[nodiscard]] const GValue& find(std::string_view name) const;

    std::span<GParamSpec* const> specs_;
    /// Guards values_; no other lock is taken under it.
    mutable std::mutex mutex_;
    std::vector<GValue> values_;
    std::atomic<bool> changed_ = false;
};

} // namespace fctf::gst
