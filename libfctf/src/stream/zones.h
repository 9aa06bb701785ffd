#pragma once

#include <map>
#include <optional>
#include <span>

#include "layout.h"

namespace fctf {

/// Throws an Error that names the zone and the cause.
void checkZones(std::span<const Zone> zones);

/// With their corners in the stored frame's pixels.
std::vector<Zone> zonesIn(std::vector<Zone> zones, const Layout& layout);

/// Follows each cat's stays in the zones.
class Stays {
public:
    /// Gives the cats of an analysed frame their zones, and adds the zones' events to the tracker's. A stay in a
    /// zone that is no longer given ends.
    void update(std::span<const Zone> zones, const Layout& layout, double time, std::vector<Cat>& cats,
                std::vector<Event>& events);

    /// The same events, with a ZoneLeave before each Leave for every zone that the cat was in.
    std::vector<Event> withEndsOfStays(const std::vector<Event>& events);

private:
    struct Stay {
        /// When the feet came in, and when they were last in.
        double first = 0;
        double last = 0;
        std::optional<double> outSince{};
        /// Whether it has lasted long enough to count.
        bool counts = false;
        /// Whether its ZoneEnter has been sent.
        bool announced = false;
    };

    struct Visitor {
        double firstSeen = 0;
        bool entered = false;
        std::string name{};
        /// By zone.
        std::map<std::string, Stay> stays{};
    };

    static void move(int id, Visitor& visitor, const std::string& zone, double outside, double time,
                     std::vector<Event>& events);
    static void announce(int id, Visitor& visitor, std::vector<Event>& events);
    static void end(int id, Visitor& visitor, const std::string& zone, std::vector<Event>& events);

    /// By id.
    std::map<int, Visitor> visitors_;
};

} // namespace fctf
