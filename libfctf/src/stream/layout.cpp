#include "layout.h"

#include <cmath>
#include <limits>

#include "geometry.h"
#include "grey.h"
#include "resample.h"
#include "turning.h"

namespace fctf {
namespace {

constexpr double kMaxStretch = 8;
constexpr int kBrightestToBlack = 16;

int stretched(int size, double factor) {
    // Such a slight squeeze is not worth a pass over the frame.
    return factor < 1.02 ? size : static_cast<int>(std::lround(size * factor));
}

Box boundsOf(const Mask& mask, int black, const Box& frame) {
    constexpr double kFar = std::numeric_limits<double>::infinity();
    Box bounds{kFar, kFar, -kFar, -kFar};
    const double across = frame.right / mask.width;
    const double down = frame.bottom / mask.height;
    const std::uint8_t* pixel = mask.pixels.data();
    for (int y = 0; y < mask.height; ++y) {
        for (int x = 0; x < mask.width; ++x) {
            if (*pixel++ > black) {
                bounds = unionOf(bounds, {x * across, y * down, (x + 1) * across, (y + 1) * down});
            }
        }
    }
    return bounds;
}

} // namespace

Layout::Layout(const VideoFrame& frame)
    : width_(frame.image.width), height_(frame.image.height), orientation_(frame.orientation) {
    checkLayout(frame.image, componentsOfGrey(frame.image));
    if (orientation_ < Orientation::Upright || orientation_ > Orientation::Transverse) {
        throw Error("the frame's orientation is none of the eight");
    }
    if (!(frame.pixelAspect >= 1 / kMaxStretch && frame.pixelAspect <= kMaxStretch)) {
        throw Error("the frame's pixel aspect ratio must be from 1/8 to 8");
    }
    stretchedWidth_ = stretched(width_, frame.pixelAspect);
    stretchedHeight_ = stretched(height_, 1 / frame.pixelAspect);
    checkSize(stretchedWidth_, stretchedHeight_, "the frame, with its pixels made square,");
}

Point Layout::stretchedSize() const {
    return {static_cast<double>(stretchedWidth_), static_cast<double>(stretchedHeight_)};
}

Point Layout::uprightSize() const {
    return Turn(orientation_).sizeOf(stretchedSize());
}

double Layout::headAspect() const {
    return width_ > 0 ? (width_ / stretchedSize().x) / (height_ / stretchedSize().y) : 1;
}

Point Layout::toUpright(const Point& stored) const {
    const Point size = stretchedSize();
    return Turn(orientation_).toUpright({stored.x * (size.x / width_), stored.y * (size.y / height_)}, size);
}

Box Layout::toUpright(const Box& stored) const {
    return boxOf(toUpright(Point{stored.left, stored.top}), toUpright(Point{stored.right, stored.bottom}));
}

Point Layout::toStored(const Point& upright) const {
    const Point size = stretchedSize();
    const Point point = Turn(orientation_).toStored(upright, size);
    return {point.x * (width_ / size.x), point.y * (height_ / size.y)};
}

Cat Layout::toStored(Cat upright) const {
    upright.head = {toStored(upright.head.centre), upright.head.radius * (height_ / stretchedSize().y)};
    upright.belly = toStored(upright.belly);
    const Box& body = upright.body;
    upright.body = intersectionOf(boxOf(toStored(Point{body.left, body.top}), toStored(Point{body.right, body.bottom})),
                                  boxOfSize(width_, height_));
    if (upright.tilt && orientation_ != Orientation::Upright) {
        upright.tilt = tiltOf(Turn(orientation_).toStored(crownward(*upright.tilt)));
    }
    return upright;
}

GreyView Layout::uprightGrey(const VideoFrame& frame, Storage& storage) const {
    // The two fields of a moving cat make a comb, so only one is read, and stretched back to full height.
    const int rowStep = frame.interlaced ? 2 : 1;
    GreyView grey = toGrey(everyNthRow(frame.image, rowStep), storage.grey);
    if (grey.width != stretchedWidth_ || grey.height != stretchedHeight_) {
        const Axis across{0, width_ * kOnePixel / stretchedWidth_};
        const Axis down{frame.interlaced ? kOnePixel / 4 : 0, height_ * kOnePixel / stretchedHeight_ / rowStep};
        const std::ptrdiff_t stride = roundUp(stretchedWidth_, kMaxVectorBytes);
        std::uint8_t* pixels = storage.stretched.reserve(stride * stretchedHeight_);
        resample(grey, 0, {across, down}, {pixels, stretchedWidth_, stretchedHeight_, stride});
        grey = {pixels, stretchedWidth_, stretchedHeight_, stride};
    }
    return turnUpright(grey, orientation_, storage.turned);
}

Box regionIn(const StreamOptions& options, const Layout& layout) {
    const Box frame = boxOfSize(layout.storedWidth(), layout.storedHeight());
    const Box region = intersectionOf(frame, options.region.value_or(frame));
    if (areaOf(region) == 0) {
        throw Error("the region lies outside the frame, which is " + std::to_string(layout.storedWidth()) + "x" +
                    std::to_string(layout.storedHeight()));
    }
    return region;
}

SearchArea::SearchArea(const StreamOptions& options, const Layout& layout)
    : frame_(boxOfSize(layout.storedWidth(), layout.storedHeight())), region_(regionIn(options, layout)),
      bounds_(region_), mask_(options.mask) {
    if (mask_) {
        black_ = std::ranges::max(mask_->pixels) / kBrightestToBlack;
        bounds_ = intersectionOf(region_, boundsOf(*mask_, black_, frame_));
    }
}

bool SearchArea::allows(const Point& point) const {
    // Rounding can put a cat on the frame's edge a hair outside it.
    if (!contains(grown(bounds_, 1e-6), point)) {
        return false;
    }
    if (!mask_) {
        return true;
    }
    const auto index = [](double share, int size) {
        return std::clamp<std::ptrdiff_t>(static_cast<int>(share * size), 0, size - 1);
    };
    return mask_->pixels[index(point.y / frame_.bottom, mask_->height) * mask_->width +
                         index(point.x / frame_.right, mask_->width)] > black_;
}

std::vector<Box> SearchArea::leftOut() const {
    constexpr int kMostCells = 128;
    std::vector<Box> boxes{{0, 0, frame_.right, region_.top},
                           {0, region_.top, region_.left, region_.bottom},
                           {region_.right, region_.top, frame_.right, region_.bottom},
                           {0, region_.bottom, frame_.right, frame_.bottom}};
    const int columns = mask_ ? std::min(mask_->width, kMostCells) : 0;
    const int rows = mask_ ? std::min(mask_->height, kMostCells) : 0;
    const auto cells = [&](int from, int to, int y) {
        return intersectionOf(region_, {frame_.right * from / columns, frame_.bottom * y / rows,
                                        frame_.right * to / columns, frame_.bottom * (y + 1) / rows});
    };
    // A run of black cells extends the one above it if that is as wide. These are the latest, by their first column.
    std::vector<std::size_t> above(columns);
    for (int y = 0; y < rows; ++y) {
        for (int from = 0, to = 0; from < columns; from = ++to) {
            while (to < columns && !allows(centreOf(cells(to, to + 1, y)))) {
                ++to;
            }
            const Box run = cells(from, to, y);
            if (Box& last = boxes[above[from]];
                last.left == run.left && last.right == run.right && last.bottom == run.top && areaOf(run) > 0) {
                last.bottom = run.bottom;
            } else if (areaOf(run) > 0) {
                above[from] = boxes.size();
                boxes.push_back(run);
            }
        }
    }
    std::erase_if(boxes, [](const Box& box) { return areaOf(box) == 0; });
    return boxes;
}

ImageView everyNthRow(ImageView image, int step) {
    image.height = (image.height + step - 1) / step;
    for (auto& component : image.components) {
        component.rowStride *= step;
    }
    return image;
}

} // namespace fctf
