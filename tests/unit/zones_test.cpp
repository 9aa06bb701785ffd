#include "zones.h"

#include <fctf/json.h>

#include "support/checks.h"

namespace fctf::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const std::string kCounter = "counter=0.5,0.4,1,0.4,1,0.6,0.5,0.6";
const std::vector<std::uint8_t> kPixels(1000UL * 500);

Layout layoutOf(Orientation orientation = Orientation::Upright) {
    return Layout({.image = imageOf({kPixels.data(), 1000, 500, 1000}), .orientation = orientation});
}

/// Shows Stays one cat of 100x100 pixels, ten times a second.
struct Room {
    void stand(const Point& feet, double seconds) {
        for (const double end = time + seconds - 1e-6; time < end; time += 0.1) {
            cat.body = {feet.x - 50, feet.y - 100, feet.x + 50, feet.y};
            std::vector cats{cat};
            std::vector<Event> added;
            stays.update(zones, layout, time, cats, added);
            in = cats[0].zones.value_or(std::vector<std::string>{"none are set"});
            note(added);
        }
    }

    void note(const std::vector<Event>& added) {
        for (const Event& event : added) {
            events.push_back(nameOf(event.type) + (" " + event.zone));
            if (event.type == Event::Type::ZoneLeave) {
                left = event;
            }
        }
    }

    std::vector<Zone> zones = parseZones(kCounter);
    Layout layout = layoutOf();
    Cat cat{.head = {}, .belly = {}, .id = 1, .entered = true, .name = "Tom"};
    Stays stays;
    double time = 0;
    std::vector<std::string> in;
    std::vector<std::string> events;
    Event left;
};

constexpr Point kOnCounter{750, 250};
constexpr Point kOnFloor{750, 450};

TEST(Zones, AreReadAsPeopleTypeThem) {
    const std::vector<Zone> zones{{"cat flap", {{0, 0}, {1, 0}, {0.5, 1}}}, {"küche", {{0, 1}, {1, 1}, {0.25, 0}}}};
    EXPECT_EQ(parseZones("cat flap=0,0,1,0,0.5,1;küche=0,1,1,1,0.25,0"), zones);
    EXPECT_EQ(parseZones(" cat flap = 0,0, 1.0,0, .5,1 ;\r\n küche=0,1 1,1 2.5e-1,0;\n"), zones);
    EXPECT_THAT(parseZones(" "), IsEmpty());
}

TEST(Zones, AMistakeNamesTheZoneAndTheCause) {
    for (const auto& [text, cause] : {std::pair{"door", "name=x,y"},
                                      {"door=0,0,1,0,1", "5 numbers"},
                                      {"door=0,0,1,0", "has 2"},
                                      {"door=0,0,1,0,1,50%", "\"50%\""},
                                      {"door=0,0,640,0,640,480", "fractions"},
                                      {"door=0,0,1,0,1,nan", "fractions"},
                                      {"door=0,0,1,1,0.5,0.5", "no area"},
                                      {"door=0,0,1,0,0,1,1,1", "cross"},
                                      {"door=0,0,1,0,1,1;door=0,0,0,1,1,1", "twice"}}) {
        EXPECT_THAT([text = text] { parseZones(text); }, failsWith("\"door\"", cause)) << text;
    }
    EXPECT_THAT([] { parseZones("=0,0,1,0,1,1"); }, failsWith("no name"));
    EXPECT_THAT([] { parseZones("# mine\ndoor=0,0,1,0,1,1"); }, failsWith("line break"));
    EXPECT_THAT([] { checkZones(std::vector<Zone>(65)); }, failsWith("limit is 64"));
}

TEST(Zones, TheFeetDecide) {
    Room room;
    // Here the body lies over the counter, and the feet below it.
    room.stand({750, 330}, 1);
    EXPECT_THAT(room.in, IsEmpty());
    room.stand({750, 205}, 2);
    EXPECT_THAT(room.in, ElementsAre("counter"));
    room.stand(kOnFloor, 1);
    EXPECT_THAT(room.in, IsEmpty());
    EXPECT_THAT(room.events, ElementsAre("zone-enter counter", "zone-leave counter"));
    EXPECT_NEAR(room.left.duration, 1.9, 1e-6);
    EXPECT_EQ(room.left.name, "Tom");
}

TEST(Zones, ANotchIsOutsideAndTheFramesEdgeInside) {
    Room room;
    room.zones = parseZones("u=0,0,0.3,0,0.3,0.8,0.7,0.8,0.7,0,1,0,1,1,0,1");
    room.stand({500, 200}, 1);
    EXPECT_THAT(room.in, IsEmpty());
    room.stand({500, 500}, 1);
    EXPECT_THAT(room.in, ElementsAre("u"));
}

TEST(Zones, ACatOnTheBorderDoesNotFlicker) {
    Room room;
    room.stand(kOnFloor, 1);
    room.stand(kOnCounter, 0.3);
    room.stand(kOnFloor, 1);
    EXPECT_THAT(room.events, IsEmpty());
    for (int i = 0; i < 10; ++i) {
        room.stand({750, 297}, 1);
        room.stand({750, 306}, 1);
        room.stand(kOnFloor, 0.3);
    }
    EXPECT_THAT(room.events, ElementsAre("zone-enter counter"));
}

TEST(Zones, EventsLieBetweenTheCatsEnterAndItsLeave) {
    Room room;
    room.cat.entered = false;
    room.stand(kOnCounter, 1);
    EXPECT_THAT(room.in, ElementsAre("counter"));
    EXPECT_THAT(room.events, IsEmpty());
    room.cat.entered = true;
    room.stand(kOnCounter, 1.3);
    room.note(room.stays.withEndsOfStays({{Event::Type::Leave, 1, 2, {}, "Ann"}}));
    EXPECT_THAT(room.events, ElementsAre("zone-enter counter", "zone-leave counter", "leave "));
    EXPECT_EQ(room.left, (Event{Event::Type::ZoneLeave, 1, 2, {}, "Ann", "counter"}));
}

TEST(Zones, AStayEndsWhenItsZoneIsRemoved) {
    Room room;
    room.stand(kOnCounter, 1);
    room.zones.clear();
    room.stand(kOnCounter, 0.1);
    EXPECT_THAT(room.events, ElementsAre("zone-enter counter", "zone-leave counter"));
    EXPECT_THAT(room.in, ElementsAre("none are set"));
}

TEST(Zones, AnUntrackedCatHasZonesAtOnceAndNoEvents) {
    Room room;
    room.cat = {};
    room.stand(kOnCounter, 0.1);
    EXPECT_THAT(room.in, ElementsAre("counter"));
    room.stand(kOnFloor, 0.1);
    EXPECT_THAT(room.in, IsEmpty());
    EXPECT_THAT(room.events, IsEmpty());
}

TEST(Zones, AreOfTheUprightFrame) {
    Room room;
    room.layout = layoutOf(Orientation::Clockwise);
    EXPECT_THAT(zonesIn(room.zones, room.layout).at(0).corners,
                ElementsAre(Point{400, 250}, Point{400, 0}, Point{600, 0}, Point{600, 250}));
    // The feet are now at the stored body's right.
    room.stand({360, 150}, 1);
    EXPECT_THAT(room.in, ElementsAre("counter"));
    room.stand({590, 150}, 1);
    EXPECT_THAT(room.in, IsEmpty());
}

TEST(Zones, WhatIsDrawnAsLeftOutIsWhatTheSearchLeavesOut) {
    const auto mask = std::make_shared<Mask>(Mask{4, 4, {0, 1, 1, 1, 0, 1, 0, 1, 0, 0, 1, 1, 0, 1, 0, 0}});
    const SearchArea area({.region = Box{100, 60, 900, 420}, .mask = mask}, layoutOf());
    const std::vector<Box> boxes = area.leftOut();
    for (int y = 3; y < 500; y += 20) {
        for (int x = 3; x < 1000; x += 20) {
            const Point point{1.0 * x, 1.0 * y};
            ASSERT_EQ(std::ranges::count_if(boxes, [&](const Box& box) { return contains(box, point); }),
                      area.allows(point) ? 0 : 1)
                << x << "," << y;
        }
    }
    EXPECT_THAT(SearchArea({}, layoutOf()).leftOut(), IsEmpty());
}

} // namespace
} // namespace fctf::test
