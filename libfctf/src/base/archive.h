#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#include <zlib.h>

// A value is stored as it lies in memory, a list as a 32-bit count and its items, and a structure that has a
// function fields() as those. The one function serves for writing and reading, so the two cannot disagree.
namespace fctf {

inline std::uint32_t checksumOf(std::string_view bytes, std::uint32_t before = 0) {
    return static_cast<std::uint32_t>(crc32_z(before, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

template <typename T>
concept HasFields = requires(T value) {
    T::fields(value);
};

struct Writer {
    std::string bytes;

    template <typename... Values> void operator()(const Values&... values) { (write(values), ...); }

private:
    template <typename T> void write(const T& value) {
        if constexpr (HasFields<T>) {
            std::apply(*this, T::fields(value));
        } else if constexpr (std::is_trivially_copyable_v<T>) {
            bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
        } else {
            write(static_cast<std::uint32_t>(value.size()));
            for (const auto& item : value) {
                write(item);
            }
        }
    }
};

struct Reader {
    std::string_view bytes;
    /// Whether the bytes ran out. What was read since then means nothing.
    bool overrun = false;

    template <typename... Values> void operator()(Values&... values) { (read(values), ...); }

private:
    template <typename T> void read(T& value) {
        if constexpr (HasFields<T>) {
            std::apply(*this, T::fields(value));
        } else if constexpr (std::is_trivially_copyable_v<T>) {
            overrun = overrun || sizeof value > bytes.size();
            if (!overrun) {
                std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof value);
                bytes.remove_prefix(sizeof value);
            }
        } else {
            std::uint32_t count = 0;
            read(count);
            value.clear();
            using Item = typename T::value_type;
            if constexpr (std::is_arithmetic_v<Item>) {
                overrun = overrun || count > bytes.size() / sizeof(Item);
                value.resize(overrun ? 0 : count);
                const std::size_t size = value.size() * sizeof(Item);
                bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(value.data()), size));
            }
            while (value.size() < count && !overrun) {
                value.push_back({});
                read(value.back());
            }
        }
    }
};

} // namespace fctf
