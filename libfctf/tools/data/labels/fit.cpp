#include "labels/fit.h"

#include <fctf/error.h>

#include "geometry.h"

namespace fctf {
namespace {

// A cropped cat's belly may lie outside, but not by more head radii than this.
constexpr double kBellyReach = 10;

[[noreturn]] void reject(const LabelledPicture& picture, std::size_t row, const std::string& problem) {
    throw Error(row < picture.lines.size() ? cv::format("line %d: ", picture.lines[row]) + problem : problem);
}

} // namespace

bool isInside(const Circle& head, cv::Size size) {
    return touch(boxAround(head.centre, head.radius / 2), boxOfSize(size.width, size.height));
}

void checkFit(const LabelledPicture& picture, cv::Size size) {
    for (std::size_t i = 0; i < picture.cats.size(); ++i) {
        const Label& cat = picture.cats[i];
        const bool headFits = isInside(cat.head, size);
        if (!headFits || (cat.belly && !isInside({*cat.belly, 2 * kBellyReach * cat.head.radius}, size))) {
            reject(picture, i + 1,
                   cv::format("the %s lies outside %s, which is %dx%d; give pixels from the top left corner of the "
                              "picture as it is displayed",
                              headFits ? "belly" : "head", picture.file.c_str(), size.width, size.height));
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

} // namespace fctf
