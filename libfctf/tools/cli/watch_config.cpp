#include "watch_config.h"

#include "files.h"
#include "settings.h"

namespace fctf::cli {
namespace {

namespace fs = std::filesystem;
using video::BrokerOptions;

class Config {
public:
    Config(WatchArguments& arguments, std::vector<CameraArguments>& cameras) : folder_(arguments.config.parent_path()) {
        const std::string text = readFile(arguments.config, std::size_t{1} << 20);
        withErrorPrefix(arguments.config.string(), [&] {
            const toml::table table = parseToml(text);
            Settings settings(table);
            CameraArguments shared{"", "", arguments.visits, {}};
            readVisits(settings, shared);
            fs::path out;
            readPath(settings, "out", out);
            arguments.out = arguments.out.empty() ? out : arguments.out;
            settings.number("max_gb", arguments.maxGigabytes, kFewestGigabytes, kMostGigabytes);
            if (settings.text("run", arguments.run)) {
                arguments.runFrom = folder_;
            }
            settings.section("mqtt", arguments.mqtt, readBroker);
            arguments.mqtt.authority = inFolder(arguments.mqtt.authority);
            settings.list("camera", cameras, [&](const toml::node& node) { return cameraIn(node, shared); });
            settings.rejectUnknown();
            if (cameras.empty()) {
                throw Error("it has no [[camera]]");
            }
        });
    }

private:
    [[nodiscard]] std::string inFolder(const std::string& path) const {
        return path.empty() || path == "default" ? path : (folder_ / path).string();
    }

    void readPath(Settings& settings, const std::string& key, fs::path& path) const {
        if (std::string text; settings.text(key, text)) {
            path = inFolder(text);
        }
    }

    static void readBroker(Settings& settings, BrokerOptions& broker) {
        if (!settings.text("host", broker.address)) {
            throw Error("[mqtt] needs a host");
        }
        settings.text("user", broker.user);
        settings.text("password", broker.password);
        settings.flag("tls", broker.tls);
        settings.text("ca", broker.authority);
        settings.text("topic", broker.topic);
    }

    void readVisits(Settings& settings, CameraArguments& camera) const {
        const auto textOf = [](const toml::node& node) {
            if (!node.is_string()) {
                reject(node.source(), "each item must be text, in quotes");
            }
            return node.value_or(std::string());
        };
        Options& search = camera.visits.search.options;
        readPath(settings, "model", camera.visits.search.model);
        readPath(settings, "mask", camera.visits.mask);
        settings.number("threshold", search.threshold, 0.0, 1.0);
        settings.number("min_radius", search.minRadius, 0.0, double{kMaxImageSide});
        settings.number("max_radius", search.maxRadius, 0.0, double{kMaxImageSide});
        settings.number("leave_after", camera.visits.leaveAfter, 0.0, 1e6);
        settings.number("rate", camera.visits.rate, 0.0, kMostRate);
        settings.list("zones", camera.visits.zones, textOf);
        settings.list("on", camera.on, textOf);
    }

    [[nodiscard]] CameraArguments cameraIn(const toml::node& node, CameraArguments camera) const {
        if (!node.is_table()) {
            reject(node.source(), "each camera must be a section, headed [[camera]]");
        }
        Settings settings(*node.as_table());
        const bool hasSource = settings.text("source", camera.source);
        settings.text("name", camera.name);
        readVisits(settings, camera);
        settings.rejectUnknown();
        if (!hasSource) {
            reject(node.source(), "this camera has no source");
        }
        camera.source = camera.source.find("://") == std::string::npos ? inFolder(camera.source) : camera.source;
        return camera;
    }

    fs::path folder_;
};

} // namespace

std::vector<CameraArguments> readConfig(WatchArguments& arguments) {
    std::vector<CameraArguments> cameras;
    const Config read(arguments, cameras);
    return cameras;
}

} // namespace fctf::cli
