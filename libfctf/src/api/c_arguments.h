#pragma once

#include <fctf/error.h>
#include <fctf/fctf.h>
#include <fctf/stream.h>

// The C API's structures as the C++ API's. Each function throws an Error for what it cannot translate.
namespace fctf::c {

template <typename T> T& given(T* pointer, const char* name) {
    if (pointer == nullptr) {
        throw Error(name + std::string(" is NULL"));
    }
    return *pointer;
}

ImageView viewOf(const fctf_image& image);
VideoFrame frameOf(const fctf_frame& frame);

/// The defaults for null.
Options optionsOf(const fctf_options* options);
StreamOptions optionsOf(const fctf_stream_options* options);

} // namespace fctf::c
