#include <algorithm>
#include <limits>
#include <sstream>

#include "grey.h"
#include "pictures/codec.h"

namespace fctf {

// stb_image ignores the level of white, and swaps the bytes of deep samples.
StoredPicture decodePnm(std::string_view file) {
    constexpr std::size_t kLongestHeader = 1 << 16;
    std::istringstream header{std::string(file.substr(0, kLongestHeader))};
    header.ignore(2);
    std::array<int, 3> numbers{};
    for (int& number : numbers) {
        while ((header >> std::ws).peek() == '#') {
            header.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
        }
        header >> number;
    }
    const auto [width, height, white] = numbers;
    if (!header.ignore().good() || white < 1 || white > 0xffff) {
        rejectDamaged("bad PGM or PPM header");
    }
    checkSize(width, height);
    const std::string_view samples = file.substr(static_cast<std::size_t>(header.tellg()));
    const int channels = file.starts_with("P6") ? 3 : 1;
    const std::size_t count = std::size_t{1} * width * height * channels;
    if (samples.size() < count * (white > 255 ? 2 : 1)) {
        rejectCutShort();
    }
    cv::Mat pixels = roomFor(width, height, channels);
    for (std::size_t i = 0; i < count; ++i) {
        const unsigned level = white > 255 ? readWord(bytesOf(samples) + 2 * i, true) : bytesOf(samples)[i];
        pixels.data[i] = std::min((255 * level + white / 2) / white, 255U);
    }
    return {pixels};
}

} // namespace fctf
