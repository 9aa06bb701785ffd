#include <sstream>

#include <fctf/error.h>

#include "geometry.h"
#include "importing/formats.h"
#include "words.h"

namespace fctf {
namespace {

constexpr std::size_t kPoints = 9;
// The points stop short of the cheeks and the chin. The chin is so many eye distances under the mouth.
constexpr double kChin = 0.15;
constexpr double kGrowth = 1.07;

} // namespace

// The eyes, from left to right as an upright head is seen; the mouth; and three points of each ear.
Annotation readLandmarks(std::string_view text, const std::filesystem::path& file) {
    std::istringstream words{std::string(text)};
    std::vector<double> numbers;
    for (std::string word; words >> word && numbers.size() <= 2 * kPoints + 1;) {
        const std::optional<double> number = numberIn(word);
        if (!number) {
            throw Error("\"" + word + "\" is not a number");
        }
        numbers.push_back(coordinateOf(*number));
    }
    if (numbers.size() != 2 * kPoints + 1 || numbers[0] != kPoints) {
        throw Error("not a file of the CAT set, which holds 9 and then the x and y of nine points");
    }
    const Point eyes{(numbers[1] + numbers[3]) / 2, (numbers[2] + numbers[4]) / 2};
    const Point eyeLine{numbers[3] - numbers[1], numbers[4] - numbers[2]};
    const double tilt = tiltOf({eyeLine.y, -eyeLine.x});
    const Point up = crownward(tilt);
    std::vector<Point> upright;
    for (std::size_t i = 1; i < numbers.size(); i += 2) {
        const Point offset{numbers[i] - eyes.x, numbers[i + 1] - eyes.y};
        upright.push_back({offset.y * up.x - offset.x * up.y, -offset.x * up.x - offset.y * up.y});
    }
    Box box = boundsOf(upright);
    box.bottom += kChin * distance({}, eyeLine);
    // One ear often sticks out further, so the middle is sought between the ears' and the eyes'.
    const Point middle{centreOf(box).x / 2, centreOf(box).y};
    const Circle head{{eyes.x - middle.x * up.y - middle.y * up.x, eyes.y + middle.x * up.x - middle.y * up.y},
                      kGrowth * (box.right - box.left + box.bottom - box.top) / 4};
    return {.source = file, .picture = file.stem().string(), .cats = {{.head = head, .tilt = tilt}}};
}

} // namespace fctf
