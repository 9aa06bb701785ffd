#pragma once

#include <algorithm>
#include <cstddef>

#include <hwy/aligned_allocator.h>

namespace fctf {

/// The widest vector that any kernel uses, in bytes.
inline constexpr int kMaxVectorBytes = 64;

constexpr std::ptrdiff_t roundUp(std::ptrdiff_t value, std::ptrdiff_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

/// Aligned working memory that only grows, so that a steady stream allocates nothing.
template <typename T> class Buffer {
public:
    /// Room for `count` values and for a vector that starts at the last. Earlier contents may be lost.
    T* reserve(std::ptrdiff_t count) {
        const std::ptrdiff_t needed = count + kMaxVectorBytes;
        if (needed > capacity_) {
            capacity_ = 0;
            values_ = hwy::AllocateAligned<T>(static_cast<std::size_t>(needed));
            if (!values_) {
                throw std::bad_alloc();
            }
            std::fill_n(values_.get(), needed, T{});
            capacity_ = needed;
        }
        return values_.get();
    }

    [[nodiscard]] T* data() const { return values_.get(); }

private:
    hwy::AlignedFreeUniquePtr<T[]> values_; // NOLINT(modernize-avoid-c-arrays): Highway's own type
    std::ptrdiff_t capacity_ = 0;
};

} // namespace fctf
