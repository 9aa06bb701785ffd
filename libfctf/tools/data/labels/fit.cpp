#include "labels/fit.h"

#include <fctf/error.h>
#include <fctf/opencv.h>

#include "geometry.h"

namespace fctf {
namespace {

// A cropped cat's belly may lie outside, but not by more head radii than this, or by more than its body's size.
constexpr double kBellyReach = 10;

[[noreturn]] void reject(const LabelledPicture& picture, std::size_t row, const std::string& problem) {
    throw Error(row < picture.lines.size() ? cv::format("line %d: ", picture.lines[row]) + problem : problem);
}

const char* partOutside(const Label& cat, cv::Size size) {
    const Box picture = boxOfSize(size.width, size.height);
    if (cat.hasHead() && !isInside(cat.head, size)) {
        return "head";
    }
    if (cat.body && areaOf(intersectionOf(*cat.body, picture)) == 0) {
        return "body";
    }
    const double reach = std::max(kBellyReach * cat.head.radius, sizeOf(cat.body.value_or(Box())));
    return cat.belly && !contains(grown(picture, reach), *cat.belly) ? "belly" : nullptr;
}

} // namespace

bool isInside(const Circle& head, cv::Size size) {
    return touch(boxAround(head.centre, head.radius / 2), boxOfSize(size.width, size.height));
}

void checkFit(const LabelledPicture& picture, cv::Size size) {
    for (std::size_t i = 0; i < picture.cats.size(); ++i) {
        if (const char* part = partOutside(picture.cats[i], size)) {
            reject(picture, i + 1,
                   cv::format("the %s lies outside %s, which is %dx%d; give pixels from the top left corner of the "
                              "picture as it is displayed",
                              part, picture.file.c_str(), size.width, size.height));
        }
    }
}

cv::Mat readLabelled(const LabelledPicture& picture, Colours colours) {
    cv::Mat pixels;
    try {
        pixels = readPicture(picture.file, colours);
    } catch (const Error& error) {
        std::error_code unreadable;
        const char* remedy = std::filesystem::exists(picture.file, unreadable)
                                 ? "replace it"
                                 : "correct its path, which starts from this file's folder";
        reject(picture, 0, cv::format("%s; %s, or remove its rows", error.what(), remedy));
    }
    checkFit(picture, pixels.size());
    return pixels;
}

void drawLabel(const Label& label, cv::Mat& picture, const std::optional<Colour>& colour) {
    const Point belly = label.belly.value_or(label.body ? centreOf(*label.body) : label.head.centre);
    const Cat cat{.head = label.hasHead() ? label.head : Circle{belly, 0},
                  .belly = belly,
                  .tilt = label.hasHead() ? label.tilt : std::nullopt,
                  .body = label.body.value_or(Box())};
    draw({&cat, 1}, canvasOf(picture),
         {.colour = colour, .labels = false, .bellies = label.belly.has_value(), .boxes = label.body.has_value()});
}

} // namespace fctf
