#pragma once

#include <chrono>
#include <deque>
#include <thread>

#include "folder.h"

struct mosquitto;

namespace fctf::video {

struct BrokerOptions {
    /// HOST[:PORT]; empty for none.
    std::string address;
    std::string user;
    std::string password;
    bool tls = false;
    /// The certificate to trust in place of the system's. It implies `tls`.
    std::string authority;
    std::string topic = "fctf";
};

/// A connection to an MQTT broker, kept on a thread of its own. Nobody waits for it: messages wait until the broker has
/// taken them, and each connection starts with all the retained ones.
class Broker {
public:
    /// `status` is the topic that says "online", and by the last will "offline". Throws an Error for bad options.
    Broker(BrokerOptions options, std::string clientId, std::string status, Say say);
    /// Gives the last messages a few seconds.
    ~Broker();

    void publish(const std::string& topic, const std::string& payload);
    /// Unless that is the topic's payload already.
    void retain(const std::string& topic, const std::string& payload);

    /// Throws an Error if the login or the certificate was refused before there was any connection.
    void check();

private:
    struct Message {
        std::string topic;
        std::string payload;
        bool retained = false;
        /// Once it has been sent on this connection.
        int id = 0;
    };

    void serve();
    /// Returns why it ended.
    std::string converse();
    void configure(mosquitto* client);
    void onConnect(int code);
    void send(mosquitto* client);
    void queue(Message message);
    [[nodiscard]] bool isOver();

    BrokerOptions options_;
    std::string host_;
    int port_ = 0;
    std::string clientId_;
    std::string status_;
    Say say_;

    /// The thread's own.
    bool connected_ = false;
    bool hasConnected_ = false;
    bool complained_ = false;
    std::string refusal_;

    /// Guards the five below.
    std::mutex mutex_;
    std::map<std::string, std::string> state_;
    std::deque<Message> outbox_;
    /// Whether the broker may lack some of the state.
    bool stale_ = false;
    std::string failure_;
    std::optional<std::chrono::steady_clock::time_point> endBy_;
    std::thread thread_;
};

} // namespace fctf::video
