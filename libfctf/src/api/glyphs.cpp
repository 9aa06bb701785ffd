#include "glyphs.h"

#include <array>
#include <string_view>

namespace fctf {
namespace {

constexpr std::string_view kCharacters = "0123456789#%";

// Each point is two digits, x and y; a space lifts the pen.
constexpr std::array<std::string_view, kCharacters.size()> kOutlines{"103041453616050110",
                                                                     "112026",
                                                                     "01103041420646",
                                                                     "01103041423323 334445361605",
                                                                     "36300444",
                                                                     "400003324345361605",
                                                                     "30100105163645443303",
                                                                     "004016",
                                                                     "13020110304142331304051636454433",
                                                                     "16364541301001021343",
                                                                     "1016 3036 0242 0444",
                                                                     "4006 0111 3545"};

} // namespace

std::vector<std::vector<Point>> strokesOf(char character) {
    const std::size_t index = kCharacters.find(character);
    std::vector<std::vector<Point>> strokes(1);
    for (std::string_view rest = index < kOutlines.size() ? kOutlines[index] : ""; !rest.empty();) {
        if (rest[0] == ' ') {
            strokes.emplace_back();
        } else {
            strokes.back().push_back({static_cast<double>(rest[0] - '0'), static_cast<double>(rest[1] - '0')});
        }
        rest.remove_prefix(rest[0] == ' ' ? 1 : 2);
    }
    return strokes;
}

} // namespace fctf
