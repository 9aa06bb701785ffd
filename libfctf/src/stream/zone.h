#pragma once

#include <fctf/stream.h>

namespace fctf {

/// The part of the region that is in a frame of this size. Throws an Error if none is.
Box regionIn(const StreamOptions& options, int width, int height);

/// Where in a stored frame heads may be centred: inside the region, and not on the mask's black.
class Zone {
public:
    /// Throws an Error if the region lies outside the frame.
    Zone(const StreamOptions& options, int width, int height);

    /// The part of the region that is in the frame.
    [[nodiscard]] const Box& region() const { return region_; }
    /// Holds every point that is allowed.
    [[nodiscard]] const Box& bounds() const { return bounds_; }
    [[nodiscard]] bool allows(const Point& point) const;

private:
    Box frame_;
    Box region_;
    Box bounds_;
    std::shared_ptr<const Mask> mask_;
};

} // namespace fctf
