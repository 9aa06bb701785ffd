#pragma once

#include <fctf/stream.h>

#include "buffer.h"

namespace fctf {

/// How a frame as stored relates to the picture that is searched, which is upright and has square pixels.
class Layout {
public:
    Layout() = default;
    /// Throws an Error if the frame is malformed or empty.
    explicit Layout(const VideoFrame& frame);

    [[nodiscard]] int storedWidth() const { return width_; }
    [[nodiscard]] int storedHeight() const { return height_; }
    [[nodiscard]] Orientation orientation() const { return orientation_; }
    [[nodiscard]] Point uprightSize() const;
    /// A head's width over its height, in stored pixels.
    [[nodiscard]] double headAspect() const;

    [[nodiscard]] Point toUpright(const Point& stored) const;
    [[nodiscard]] Box toUpright(const Box& stored) const;
    [[nodiscard]] Point toStored(const Point& upright) const;
    [[nodiscard]] Cat toStored(Cat upright) const;

    struct Storage {
        Buffer<std::uint8_t> grey;
        Buffer<std::uint8_t> stretched;
        Buffer<std::uint8_t> turned;
    };

    /// Valid while the frame's pixels and `storage` are.
    GreyView uprightGrey(const VideoFrame& frame, Storage& storage) const;

    bool operator==(const Layout&) const = default;

private:
    [[nodiscard]] Point stretchedSize() const;

    int width_ = 0;
    int height_ = 0;
    /// Pixels are made square by stretching, which loses no detail.
    int stretchedWidth_ = 0;
    int stretchedHeight_ = 0;
    Orientation orientation_ = Orientation::Upright;
};

/// Where in a stored frame a cat's anchor may be: inside the region, and not on the mask's black.
class SearchArea {
public:
    SearchArea() = default;
    /// Throws an Error if the region lies outside the frame.
    SearchArea(const StreamOptions& options, const Layout& layout);

    /// The part of the region that is in the frame.
    [[nodiscard]] const Box& region() const { return region_; }
    /// Holds every point that is allowed.
    [[nodiscard]] const Box& bounds() const { return bounds_; }
    [[nodiscard]] bool allows(const Point& point) const;
    /// What is not allowed, for drawing. The mask's part of it is coarse.
    [[nodiscard]] std::vector<Box> leftOut() const;

private:
    Box frame_;
    Box region_;
    Box bounds_;
    std::shared_ptr<const Mask> mask_;
    /// The mask's brightest level that is black.
    int black_ = 0;
};

/// The part of the region that is in the frame. Throws an Error if none is.
Box regionIn(const StreamOptions& options, const Layout& layout);

/// One row in `step` of the image, from its first.
ImageView everyNthRow(ImageView image, int step);

} // namespace fctf
