#pragma once

/* Marks what the shared library exports; everything else in it is hidden. */
#define FCTF_API __attribute__((visibility("default")))

/* The headers also serve C++17, many compilers' default, which pkg-config cannot raise without breaking C programs. */
#ifdef __cpp_impl_three_way_comparison
#define FCTF_COMPARABLE(Type) bool operator==(const Type&) const = default
#else
#define FCTF_COMPARABLE(Type) static_assert(true, "")
#endif
