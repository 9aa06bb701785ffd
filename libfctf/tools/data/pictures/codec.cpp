#include "pictures/codec.h"

#include "grey.h"

namespace fctf {

cv::Mat roomFor(std::int64_t width, std::int64_t height, int channels) {
    checkSize(width, height);
    return {cv::Size(static_cast<int>(width), static_cast<int>(height)), CV_8UC(channels)};
}

void rejectCutShort() {
    throw Error("the picture is cut short");
}

void rejectDamaged(const std::string& cause) {
    throw Error("the picture is damaged, or of a kind that fctf does not read (" + cause + ")");
}

} // namespace fctf
