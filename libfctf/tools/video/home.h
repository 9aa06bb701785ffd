#pragma once

#include <fctf/stream.h>

#include "broker.h"

namespace fctf::video {

/// Tells an MQTT broker what the cameras see, in the topics that docs/visits.md lists, and has Home Assistant discover
/// them. Each camera may call it from a thread of its own.
class Home {
public:
    /// The zones of each camera, by its name.
    Home(const BrokerOptions& options, const std::map<std::string, std::vector<Zone>>& cameras, Say say);

    void setAvailable(const std::string& camera, bool available);
    /// For a report with events. `jpeg` shows it, if a cat enters the view or a zone.
    void tell(const FrameReport& report, const std::string& jpeg);
    void check() { broker_.check(); }

private:
    void announce(const std::string& camera, const std::vector<Zone>& zones);
    [[nodiscard]] std::string topicOf(const std::string& camera) const;
    [[nodiscard]] std::string occupancyOf(const std::string& camera, const std::string& zone) const;

    std::string root_;
    std::string id_;
    std::string status_;
    std::mutex mutex_;
    /// The cats that are there, by the topic of the place.
    std::map<std::string, std::set<int>> present_;
    Broker broker_;
};

/// The report's line, with only that event.
std::string lineFor(const Event& event, FrameReport report);

} // namespace fctf::video
