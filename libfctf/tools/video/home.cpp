#include "home.h"

#include <nlohmann/json.hpp>

#include <fctf/json.h>

#include "pipeline.h"

namespace fctf::video {
namespace {

using Json = nlohmann::ordered_json;

// Home Assistant allows only these characters in an id. A checksum keeps apart the names that lose some.
std::string levelFor(const std::string& name) {
    std::string level = name.substr(0, 64);
    std::ranges::replace_if(
        level, [](char byte) { return !g_ascii_isalnum(byte) && byte != '_' && byte != '-'; }, '_');
    return level == name ? level : level + '-' + digestOf(name).substr(0, 6);
}

// Each process needs a will of its own. Sensors that are no longer set up keep an earlier one, so are unavailable.
std::string idOf(const std::string& root, const std::map<std::string, std::vector<Zone>>& cameras) {
    std::string all = root;
    for (const auto& [camera, zones] : cameras) {
        all += '\n' + camera;
        for (const Zone& zone : zones) {
            all += ';' + zone.name;
        }
    }
    return "fctf-" + digestOf(all).substr(0, 8);
}

} // namespace

std::string lineFor(const Event& event, FrameReport report) {
    report.events = {event};
    return toJson(report);
}

Home::Home(const BrokerOptions& options, const std::map<std::string, std::vector<Zone>>& cameras, Say say)
    : root_(options.topic), id_(idOf(root_, cameras)), status_(root_ + '/' + id_ + "/status"),
      broker_(options, id_, status_, std::move(say)) {
    for (const auto& [camera, zones] : cameras) {
        announce(camera, zones);
    }
}

std::string Home::topicOf(const std::string& camera) const {
    return root_ + '/' + levelFor(camera);
}

std::string Home::occupancyOf(const std::string& camera, const std::string& zone) const {
    return topicOf(camera) + (zone.empty() ? "" : "/zones/" + levelFor(zone)) + "/occupancy";
}

void Home::announce(const std::string& camera, const std::vector<Zone>& zones) {
    const std::string device = levelFor(root_) + '_' + levelFor(camera);
    const auto offer = [&](const std::string& component, const std::string& object, Json config) {
        config.update(
            {{"unique_id", device + '/' + object},
             {"availability", {{{"topic", status_}}, {{"topic", topicOf(camera) + "/availability"}}}},
             {"availability_mode", "all"},
             {"device",
              {{"identifiers", {device}}, {"name", camera}, {"model", "fctf"}, {"sw_version", FCTF_VERSION}}}});
        broker_.retain("homeassistant/" + component + '/' + device + '/' + object + "/config",
                       config.dump(-1, ' ', false, Json::error_handler_t::replace));
    };
    const auto offerSensor = [&](const std::string& object, const std::string& name, const std::string& zone) {
        offer("binary_sensor", object,
              {{"name", name}, {"device_class", "occupancy"}, {"state_topic", occupancyOf(camera, zone)}});
        broker_.retain(occupancyOf(camera, zone), "OFF");
    };
    setAvailable(camera, false);
    offerSensor("cat", "Cat", "");
    for (const Zone& zone : zones) {
        offerSensor("zone_" + levelFor(zone.name), "Cat in " + zone.name, zone.name);
    }
    offer("image", "picture",
          {{"name", "Last cat"}, {"image_topic", topicOf(camera) + "/picture"}, {"content_type", "image/jpeg"}});
}

void Home::setAvailable(const std::string& camera, bool available) {
    broker_.retain(topicOf(camera) + "/availability", available ? "online" : "offline");
}

void Home::tell(const FrameReport& report, const std::string& jpeg) {
    // First, so that what an event sets off finds its picture.
    if (!jpeg.empty()) {
        broker_.retain(topicOf(report.source) + "/picture", jpeg);
    }
    const std::scoped_lock lock(mutex_);
    std::set<std::string> changed;
    for (const Event& event : report.events) {
        const std::string topic = *changed.insert(occupancyOf(report.source, event.zone)).first;
        if (event.type == Event::Type::Enter || event.type == Event::Type::ZoneEnter) {
            present_[topic].insert(event.id);
        } else {
            present_[topic].erase(event.id);
        }
        broker_.publish(topicOf(report.source) + "/events", lineFor(event, report));
    }
    for (const std::string& topic : changed) {
        broker_.retain(topic, present_[topic].empty() ? "OFF" : "ON");
    }
}

} // namespace fctf::video
