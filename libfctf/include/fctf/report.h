#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <fctf/cat.h>
#include <fctf/image.h>

namespace fctf {

struct PictureReport {
    std::string image;
    int width = 0;
    int height = 0;
    std::vector<Cat> cats;
};

/// The start or the end of one cat's visit, or of its stay in a zone.
struct Event {
    enum class Type { Enter, Leave, ZoneEnter, ZoneLeave };

    Type type = Type::Enter;
    int id = 0;
    /// For Leave: the seconds from the cat's first sighting to its last. For ZoneLeave: those that it stayed.
    double duration = 0;
    /// For Leave: the time of the frame in which it scored best, if that frame had one.
    std::optional<double> bestPts{};
    /// The cat's name, if it is known by now. Leave has the best answer.
    std::string name{};
    /// For ZoneEnter and ZoneLeave.
    std::string zone{};

    FCTF_COMPARABLE(Event);
};

/// A named place. A cat is in it when its feet are: the middle of its body's lower edge.
struct Zone {
    std::string name;
    /// Of a polygon, in fractions of the upright frame's width and height; but in a report, in the frame's pixels.
    std::vector<Point> corners;

    FCTF_COMPARABLE(Zone);
};

struct FrameReport {
    /// From 0.
    std::uint64_t frame = 0;
    /// In seconds; none if the frame has no timestamp.
    std::optional<double> pts{};
    /// False when this frame was not searched, and the poses are carried over from an earlier one.
    bool fresh = true;
    int width = 0;
    int height = 0;
    /// A head's width over its height in the frame's pixels: 1 unless they are not square.
    double headAspect = 1;
    /// The turn under which the frame was searched.
    Orientation orientation = Orientation::Upright;
    std::vector<Cat> cats{};
    std::vector<Event> events{};
    /// The stream's name, if it has one.
    std::string source{};
    /// When a live frame arrived, in UTC, as ISO 8601; empty for any other.
    std::string time{};
    /// For drawing, and not in the JSON: the stream's zones, and the parts that its region and mask leave out.
    std::vector<Zone> zones{};
    std::vector<Box> leftOut{};

    FCTF_COMPARABLE(FrameReport);
};

} // namespace fctf
