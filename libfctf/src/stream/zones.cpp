#include "zones.h"

#include <charconv>
#include <limits>
#include <utility>

#include <fctf/error.h>

#include "geometry.h"

namespace fctf {
namespace {

constexpr std::size_t kMostZones = 64;
constexpr std::size_t kMostCorners = 256;

// Seconds inside until a cat is in a zone. A lost cat is predicted for less, so a prediction alone enters none.
constexpr double kTimeToEnter = 0.4;
// It is out once its feet have been further out than this share of its body's size for so many seconds.
constexpr double kMargin = 0.1;
constexpr double kTimeToLeave = 0.5;
// Of times, and of feet that stand on the frame's edge.
constexpr double kRounding = 1e-3;

constexpr std::string_view kSpace = " \t\r\n";

[[noreturn]] void refuse(std::string_view zone, const std::string& cause) {
    throw Error("the zone \"" + std::string(zone.substr(0, 80)) + "\" " + cause);
}

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
    return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

/// The parts between any of the separators, trimmed, without the empty ones.
std::vector<std::string_view> partsOf(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> parts;
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
        end = std::min(text.find_first_of(separators, start), text.size());
        if (const std::string_view part = trimmed(text.substr(start, end - start)); !part.empty()) {
            parts.push_back(part);
        }
    }
    return parts;
}

Zone parseZone(std::string_view text) {
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos) {
        refuse(text, "is not name=x,y,x,y,x,y, such as floor=0,0.6,1,0.6,1,1,0,1");
    }
    Zone zone{std::string(trimmed(text.substr(0, equals))), {}};
    std::vector<double> numbers;
    for (const std::string_view word : partsOf(text.substr(equals + 1), ", \t\r\n")) {
        const auto [end, error] = std::from_chars(word.begin(), word.end(), numbers.emplace_back());
        if (error != std::errc() || end != word.end()) {
            refuse(zone.name, "has \"" + std::string(word.substr(0, 80)) + "\", which is not a number");
        }
    }
    if (numbers.size() % 2 != 0) {
        refuse(zone.name, "has " + std::to_string(numbers.size()) + " numbers; give an x and a y for each corner");
    }
    for (std::size_t i = 0; i < numbers.size(); i += 2) {
        zone.corners.push_back({numbers[i], numbers[i + 1]});
    }
    return zone;
}

/// Twice the signed area of the triangle, which says on which side of the line from a to b the point lies.
double sideOf(const Point& a, const Point& b, const Point& point) {
    return (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x);
}

void checkShape(const Zone& zone) {
    constexpr double kNothing = 1e-12;
    const std::size_t count = zone.corners.size();
    const auto corner = [&](std::size_t i) { return zone.corners[i % count]; };
    const auto parts = [&](std::size_t edge, std::size_t other) {
        return sideOf(corner(edge), corner(edge + 1), corner(other)) *
                   sideOf(corner(edge), corner(edge + 1), corner(other + 1)) <
               -kNothing;
    };
    double area = 0;
    for (std::size_t i = 0; i < count; ++i) {
        area += sideOf({}, corner(i), corner(i + 1));
        for (std::size_t j = 0; j < i; ++j) {
            if (parts(i, j) && parts(j, i)) {
                refuse(zone.name, "has edges that cross; give its corners in order around it");
            }
        }
    }
    if (std::abs(area) < kNothing) {
        refuse(zone.name, "has no area");
    }
}

double distanceToEdge(const Point& point, const Point& a, const Point& b) {
    const Point edge{b.x - a.x, b.y - a.y};
    const double square = edge.x * edge.x + edge.y * edge.y;
    const double along =
        square > 0 ? std::clamp(((point.x - a.x) * edge.x + (point.y - a.y) * edge.y) / square, 0.0, 1.0) : 0;
    return distance(point, {a.x + along * edge.x, a.y + along * edge.y});
}

/// How far the cat's feet are outside the zone, in sizes of its body; 0 inside it.
double distanceOutside(const Cat& cat, const Zone& zone, const Layout& layout) {
    const Box body = layout.toUpright(boxAround(cat, layout.headAspect()));
    const Point feet{centreOf(body).x, body.bottom};
    const Point size = layout.uprightSize();
    const auto corner = [&](std::size_t i) {
        const Point& share = zone.corners[i % zone.corners.size()];
        return Point{share.x * size.x, share.y * size.y};
    };
    bool inside = false;
    double nearest = std::numeric_limits<double>::infinity();
    for (std::size_t i = 0; i < zone.corners.size(); ++i) {
        const Point a = corner(i);
        const Point b = corner(i + 1);
        inside ^= (a.y > feet.y) != (b.y > feet.y) && (sideOf(a, b, feet) > 0) == (b.y > a.y);
        nearest = std::min(nearest, distanceToEdge(feet, a, b));
    }
    return inside || nearest < kRounding ? 0 : nearest / sizeOf(body);
}

} // namespace

std::vector<Zone> parseZones(std::string_view text) {
    std::vector<Zone> zones;
    std::ranges::transform(partsOf(text, ";"), std::back_inserter(zones), parseZone);
    checkZones(zones);
    return zones;
}

void checkZones(std::span<const Zone> zones) {
    if (zones.size() > kMostZones) {
        throw Error("there are " + std::to_string(zones.size()) + " zones; the limit is " + std::to_string(kMostZones));
    }
    for (const Zone& zone : zones) {
        if (zone.name.empty()) {
            throw Error("a zone has no name");
        }
        if (std::ranges::any_of(zone.name, [](unsigned char letter) { return letter < ' '; })) {
            refuse(zone.name, "has a line break or another control character in its name");
        }
        if (std::ranges::count(zones, zone.name, &Zone::name) > 1) {
            refuse(zone.name, "is given twice");
        }
        if (zone.corners.size() < 3 || zone.corners.size() > kMostCorners) {
            refuse(zone.name, "needs from 3 to " + std::to_string(kMostCorners) + " corners, and has " +
                                  std::to_string(zone.corners.size()));
        }
        if (!std::ranges::all_of(zone.corners,
                                 [](const Point& at) { return at.x >= 0 && at.x <= 1 && at.y >= 0 && at.y <= 1; })) {
            refuse(zone.name, "has a corner outside the frame; give fractions of its width and height, from 0 to 1");
        }
        checkShape(zone);
    }
}

std::vector<Zone> zonesIn(std::vector<Zone> zones, const Layout& layout) {
    const Point size = layout.uprightSize();
    for (Zone& zone : zones) {
        for (Point& corner : zone.corners) {
            corner = layout.toStored(Point{corner.x * size.x, corner.y * size.y});
        }
    }
    return zones;
}

void Stays::update(std::span<const Zone> zones, const Layout& layout, double time, std::vector<Cat>& cats,
                   std::vector<Event>& events) {
    events = withEndsOfStays(events);
    // A cat that has not entered will have no Leave.
    std::erase_if(visitors_, [&](const auto& entry) {
        return !entry.second.entered && std::ranges::count(cats, entry.first, &Cat::id) == 0;
    });
    for (auto& [id, visitor] : visitors_) {
        for (const auto& [zone, stay] : std::map(visitor.stays)) {
            if (std::ranges::count(zones, zone, &Zone::name) == 0) {
                end(id, visitor, zone, events);
            }
        }
    }
    if (zones.empty()) {
        return;
    }
    for (Cat& cat : cats) {
        Visitor untracked;
        Visitor& visitor = cat.id > 0 ? visitors_.try_emplace(cat.id, Visitor{time}).first->second : untracked;
        visitor.name = cat.name;
        cat.zones.emplace();
        for (const Zone& zone : zones) {
            move(cat.id, visitor, zone.name, distanceOutside(cat, zone, layout), time, events);
            if (const auto stay = visitor.stays.find(zone.name); stay != visitor.stays.end() && stay->second.counts) {
                cat.zones->push_back(zone.name);
            }
        }
        visitor.entered = cat.entered;
        if (visitor.entered) {
            announce(cat.id, visitor, events);
        }
    }
}

// Until a cat has entered nothing has been announced, so nothing can flicker, and its feet alone decide.
void Stays::move(int id, Visitor& visitor, const std::string& zone, double outside, double time,
                 std::vector<Event>& events) {
    if (outside > 0 && !visitor.stays.contains(zone)) {
        return;
    }
    Stay& stay = visitor.stays.try_emplace(zone, Stay{time}).first->second;
    if (outside == 0 || (stay.announced && outside <= kMargin)) {
        stay.last = time;
        stay.outSince.reset();
        stay.counts = stay.counts || !visitor.entered || time - stay.first >= kTimeToEnter - kRounding;
        return;
    }
    stay.outSince = stay.outSince.value_or(time);
    if (!stay.announced || time - *stay.outSince >= kTimeToLeave - kRounding) {
        end(id, visitor, zone, events);
    }
}

void Stays::announce(int id, Visitor& visitor, std::vector<Event>& events) {
    for (auto& [zone, stay] : visitor.stays) {
        if (stay.counts && !std::exchange(stay.announced, true)) {
            events.push_back({.type = Event::Type::ZoneEnter, .id = id, .name = visitor.name, .zone = zone});
        }
    }
}

void Stays::end(int id, Visitor& visitor, const std::string& zone, std::vector<Event>& events) {
    if (const Stay stay = visitor.stays.extract(zone).mapped(); stay.announced) {
        events.push_back({Event::Type::ZoneLeave, id, std::max(stay.last - stay.first, 0.0), {}, visitor.name, zone});
    }
}

std::vector<Event> Stays::withEndsOfStays(const std::vector<Event>& events) {
    std::vector<Event> all;
    for (const Event& event : events) {
        if (event.type == Event::Type::Leave && visitors_.contains(event.id)) {
            Visitor visitor = std::move(visitors_.extract(event.id).mapped());
            visitor.name = event.name;
            // The cat of a still picture enters only now.
            announce(event.id, visitor, all);
            // It was predicted for a moment after its last sighting.
            for (auto& [zone, stay] : visitor.stays) {
                stay.last = std::min(stay.last, visitor.firstSeen + event.duration);
            }
            while (!visitor.stays.empty()) {
                end(event.id, visitor, std::string(visitor.stays.begin()->first), all);
            }
        }
        all.push_back(event);
    }
    return all;
}

} // namespace fctf
