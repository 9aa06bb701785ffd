#include "broker.h"

#include <algorithm>
#include <utility>

#include <mosquitto.h>

#include "files.h"
#include "pipeline.h"

namespace fctf::video {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr int kKeepAliveSeconds = 10;
constexpr int kAtLeastOnce = 1;
constexpr std::size_t kMostWaiting = 1000;
constexpr std::ptrdiff_t kMostUnanswered = 20;

Broker& brokerOf(void* self) {
    return *static_cast<Broker*>(self);
}

std::string withoutFullStop(std::string text) {
    return text.erase(text.find_last_not_of('.') + 1);
}

} // namespace

Broker::Broker(BrokerOptions options, std::string clientId, std::string status, Say say)
    : options_(std::move(options)), clientId_(std::move(clientId)), status_(std::move(status)), say_(std::move(say)) {
    options_.tls = options_.tls || !options_.authority.empty();
    g_autofree gchar* host = nullptr;
    g_autofree gchar* path = nullptr;
    if (options_.address.find('@') != std::string::npos ||
        g_uri_split(("//" + options_.address).c_str(), {}, nullptr, nullptr, &host, &port_, &path, nullptr, nullptr,
                    nullptr) == FALSE ||
        *host == '\0' || *path != '\0') {
        throw Error("give the MQTT broker as HOST or HOST:PORT; its login and TLS have settings of their own");
    }
    host_ = host;
    port_ = port_ > 0 ? port_ : options_.tls ? 8883 : 1883;
    if (options_.topic.empty() || mosquitto_pub_topic_check(status_.c_str()) != MOSQ_ERR_SUCCESS ||
        mosquitto_validate_utf8(status_.c_str(), static_cast<int>(status_.size())) != MOSQ_ERR_SUCCESS) {
        throw Error("the MQTT topic must be text without + or #");
    }
    if (!options_.authority.empty() &&
        readFile(options_.authority, 16 << 20).find("CERTIFICATE-----") == std::string::npos) {
        throw Error(options_.authority + ": not a certificate in PEM form");
    }
    mosquitto_lib_init();
    retain(status_, "online");
    thread_ = std::thread([this] { serve(); });
}

Broker::~Broker() {
    retain(status_, "offline");
    {
        const std::scoped_lock lock(mutex_);
        endBy_ = Clock::now() + 3s;
    }
    thread_.join();
    mosquitto_lib_cleanup();
}

void Broker::queue(Message message) {
    if (outbox_.size() >= kMostWaiting) {
        stale_ = true;
        outbox_.pop_front();
    }
    outbox_.push_back(std::move(message));
}

void Broker::publish(const std::string& topic, const std::string& payload) {
    const std::scoped_lock lock(mutex_);
    queue({topic, payload});
}

void Broker::retain(const std::string& topic, const std::string& payload) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(state_[topic], payload) != payload) {
        // Pictures are large, and only the last matters.
        std::erase_if(outbox_, [&](const Message& old) { return old.topic == topic && old.payload.size() > 1000; });
        queue({topic, payload, true});
    }
}

void Broker::check() {
    const std::scoped_lock lock(mutex_);
    if (!failure_.empty()) {
        throw Error(failure_);
    }
}

bool Broker::isOver() {
    const std::scoped_lock lock(mutex_);
    return !failure_.empty() || (endBy_ && (outbox_.empty() || Clock::now() > *endBy_));
}

void Broker::serve() {
    while (!isOver()) {
        const std::string cause = "the MQTT broker " + options_.address + ": " + withoutFullStop(converse());
        if (!hasConnected_ && !refusal_.empty()) {
            const std::scoped_lock lock(mutex_);
            failure_ = cause;
        } else if (!isOver() && !std::exchange(complained_, true)) {
            say_(cause + "; trying again");
        }
        for (const auto again = Clock::now() + 1s; Clock::now() < again && !isOver();) {
            std::this_thread::sleep_for(50ms);
        }
    }
}

void Broker::configure(mosquitto* client) {
    const std::string_view will = "offline";
    mosquitto_will_set(client, status_.c_str(), static_cast<int>(will.size()), will.data(), kAtLeastOnce, true);
    if (!options_.user.empty()) {
        mosquitto_username_pw_set(client, options_.user.c_str(), options_.password.c_str());
    }
    // If the certificate could not be set, the system's would be trusted: never none, which means no TLS.
    if (options_.tls &&
        (options_.authority.empty() || mosquitto_tls_set(client, options_.authority.c_str(), nullptr, nullptr, nullptr,
                                                         nullptr) != MOSQ_ERR_SUCCESS)) {
        mosquitto_int_option(client, MOSQ_OPT_TLS_USE_OS_CERTS, 1);
    }
    mosquitto_connect_callback_set(client, [](mosquitto*, void* self, int code) { brokerOf(self).onConnect(code); });
    mosquitto_publish_callback_set(client, [](mosquitto*, void* self, int id) {
        const std::scoped_lock lock(brokerOf(self).mutex_);
        std::erase_if(brokerOf(self).outbox_, [&](const Message& message) { return message.id == id; });
    });
    // Only its log tells a certificate that is not trusted from a broker that is down.
    mosquitto_log_callback_set(client, [](mosquitto*, void* self, int level, const char* text) {
        if (level == MOSQ_LOG_ERR && std::string_view(text).find(" verif") != std::string_view::npos) {
            brokerOf(self).refusal_ = "its certificate is not trusted, or is for another host; see --mqtt-ca";
        }
    });
}

void Broker::onConnect(int code) {
    constexpr int kUnavailable = 3;
    connected_ = code == 0;
    refusal_ = connected_ || code == kUnavailable ? "" : mosquitto_connack_string(code);
    if (connected_) {
        hasConnected_ = true;
        if (std::exchange(complained_, false)) {
            say_("the MQTT broker " + options_.address + ": connected");
        }
        const std::scoped_lock lock(mutex_);
        std::ranges::for_each(outbox_, [](Message& message) { message.id = 0; });
        stale_ = true;
    }
}

void Broker::send(mosquitto* client) {
    const std::scoped_lock lock(mutex_);
    // States that have passed are not told late. The status comes last, so that no old state counts as available.
    if (std::exchange(stale_, false)) {
        std::erase_if(outbox_, [](const Message& message) { return message.retained; });
        for (const auto& [topic, payload] : state_) {
            if (topic != status_) {
                outbox_.push_back({topic, payload, true});
            }
        }
        outbox_.push_back({status_, state_[status_], true});
    }
    for (auto message = outbox_.begin(); message != outbox_.end() && message - outbox_.begin() < kMostUnanswered;
         ++message) {
        if (message->id == 0) {
            mosquitto_publish(client, &message->id, message->topic.c_str(), static_cast<int>(message->payload.size()),
                              message->payload.data(), kAtLeastOnce, message->retained);
        }
    }
}

std::string Broker::converse() {
    const std::unique_ptr<mosquitto, decltype(&mosquitto_destroy)> client(mosquitto_new(clientId_.c_str(), true, this),
                                                                          mosquitto_destroy);
    configure(client.get());
    connected_ = false;
    refusal_.clear();
    const auto limit = Clock::now() + std::chrono::seconds(kKeepAliveSeconds);
    int result = mosquitto_connect_async(client.get(), host_.c_str(), port_, kKeepAliveSeconds);
    while (result == MOSQ_ERR_SUCCESS && !isOver()) {
        if (connected_) {
            send(client.get());
        } else if (Clock::now() > limit) {
            return "no answer";
        }
        const auto start = Clock::now();
        result = mosquitto_loop(client.get(), 50, 1);
        // Until TLS is agreed, the loop does not wait.
        std::this_thread::sleep_until(connected_ ? start : start + 10ms);
    }
    // Leaving without a goodbye has the broker publish the will, which says the same as our last message.
    return !refusal_.empty() ? refusal_ : result == MOSQ_ERR_KEEPALIVE ? "no answer" : mosquitto_strerror(result);
}

} // namespace fctf::video
