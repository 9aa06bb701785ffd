#include "framing.h"

#include <algorithm>
#include <cmath>

namespace fctf::gst {
namespace {

// A new window is this much larger than the cats need. It stays while it is within these bounds.
constexpr double kRoom = 1.6;
constexpr double kLeastRoom = 1.15;
constexpr double kMostRoom = 2.3;

// Two such lags in a row have gone nine tenths of the way after this many time constants.
constexpr double kLagsInAMove = 4;
// A cat that is running out of the window cannot wait for an easy move.
constexpr double kHurry = 3;

double widthOf(const Box& box) {
    return box.right - box.left;
}

// A newcomer may be a false alarm, which should not move the picture.
std::optional<Box> boxAroundCats(const FrameReport& report) {
    std::optional<Box> all;
    for (const Cat& cat : report.cats) {
        if (cat.entered || cat.id == 0) {
            const Box body = boxAround(cat, report.headAspect);
            const Box rest = all.value_or(body);
            all = {std::min(rest.left, body.left), std::min(rest.top, body.top), std::max(rest.right, body.right),
                   std::max(rest.bottom, body.bottom)};
        }
    }
    return all;
}

bool holds(const Box& outer, const Box& inner) {
    constexpr double kSlack = 0.5;
    return inner.left > outer.left - kSlack && inner.top > outer.top - kSlack && inner.right < outer.right + kSlack &&
           inner.bottom < outer.bottom + kSlack;
}

Box towards(const Box& from, const Box& to, double share) {
    return {std::lerp(from.left, to.left, share), std::lerp(from.top, to.top, share),
            std::lerp(from.right, to.right, share), std::lerp(from.bottom, to.bottom, share)};
}

/// The windows that one size of frame allows.
class Windows {
public:
    Windows(const FrameReport& report, const FramingOptions& options)
        : size_{static_cast<double>(report.width), static_cast<double>(report.height)}, shape_(options.shape),
          fitting_(std::min(size_.x, size_.y * shape_)), narrowest_(fitting_ / options.maxZoom),
          widest_(options.borders ? std::max(size_.x, size_.y * shape_) : fitting_) {}

    [[nodiscard]] Box widest() const { return centredOn({0, 0, size_.x, size_.y}, widest_); }

    // There are borders only where the cats themselves need them.
    [[nodiscard]] Box around(const Box& cats, double room) const {
        const double needed = std::max(widthOf(cats), (cats.bottom - cats.top) * shape_);
        return centredOn(cats, std::clamp(std::max(std::min(needed * room, fitting_), needed), narrowest_, widest_));
    }

    /// Whether the window still serves.
    [[nodiscard]] bool suits(const Box& window, const Box& cats) const {
        const Box ideal = around(cats, kRoom);
        // A part of the margin that a new window would give.
        const Box visible{std::max(cats.left, ideal.left), std::max(cats.top, ideal.top),
                          std::min(cats.right, ideal.right), std::min(cats.bottom, ideal.bottom)};
        const double slack = kJitter * widthOf(window);
        const auto [left, top, right, bottom] = towards(visible, ideal, (kLeastRoom - 1) / (kRoom - 1));
        return holds(window, {left + slack, top + slack, right - slack, bottom - slack}) &&
               widthOf(window) <= widthOf(ideal) * kMostRoom / kRoom;
    }

    /// Moved as little as puts it inside the frame, or else evenly over both sides.
    [[nodiscard]] Box centredOn(const Box& box, double width) const {
        const auto start = [](double middle, double length, double side) {
            return length < side ? std::clamp(middle - length / 2, 0.0, side - length) : (side - length) / 2;
        };
        const double left = start((box.left + box.right) / 2, width, size_.x);
        const double top = start((box.top + box.bottom) / 2, width / shape_, size_.y);
        return {left, top, left + width, top + width / shape_};
    }

    [[nodiscard]] Box allowed(const Box& window) const {
        return centredOn(window, std::clamp(widthOf(window), narrowest_, widest_));
    }

private:
    // Of a body's box, in widths of the window. It matters where the frame leaves no margin.
    static constexpr double kJitter = 0.03;

    Point size_;
    double shape_;
    /// Widths: of the largest window inside the frame, and the limits.
    double fitting_;
    double narrowest_;
    double widest_;
};

} // namespace

Box Framing::follow(const FrameReport& report, double seconds, const FramingOptions& options) {
    const Windows windows(report, options);
    const std::optional<Box> seen = boxAroundCats(report);
    unseen_ = seen ? 0 : unseen_ + seconds;
    if (seen || unseen_ > options.hold) {
        cats_ = seen;
    }
    const Box ideal = cats_ ? windows.around(*cats_, kRoom) : windows.widest();
    if (!goal_) {
        goal_ = lead_ = window_ = ideal;
    }
    goal_ = cats_ && windows.suits(*goal_, *cats_) ? windows.allowed(*goal_) : ideal;

    const auto shareOver = [&](double time) { return options.ease > 0 ? 1 - std::exp(-time / options.ease) : 1; };
    const double share = shareOver(seconds * kLagsInAMove * (seen && !holds(window_, *seen) ? kHurry : 1));
    lead_ = towards(lead_, *goal_, share);
    window_ = towards(window_, lead_, share);
    return windows.centredOn(window_, widthOf(window_));
}

} // namespace fctf::gst
