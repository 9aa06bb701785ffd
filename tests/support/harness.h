#pragma once

#include <memory>
#include <string>
#include <vector>

#include <gst/check/gstharness.h>
#include <gst/video/video.h>
#include <nlohmann/json.hpp>
#include <opencv2/core.hpp>

#include <fctf/cat.h>

namespace fctf::test {

struct Unref {
    void operator()(GstBuffer* buffer) const { gst_buffer_unref(buffer); }
    void operator()(GstCaps* caps) const { gst_caps_unref(caps); }
    void operator()(GstMessage* message) const { gst_message_unref(message); }
    /// Waiting messages hold their senders, which hold the bus.
    void operator()(GstBus* bus) const {
        gst_bus_set_flushing(bus, TRUE);
        gst_object_unref(bus);
    }
    void operator()(GstElement* element) const { gst_object_unref(element); }
    void operator()(GstHarness* harness) const { gst_harness_teardown(harness); }
};

template <typename T> using Owned = std::unique_ptr<T, Unref>;

struct Frame {
    GstVideoInfo info{};
    Owned<GstBuffer> buffer;

    /// The picture in another format. `colorimetry` may be null for the usual one.
    static Frame of(const cv::Mat& bgr, const std::string& format = "I420", const char* colorimetry = nullptr);

    [[nodiscard]] Frame converted(const GstVideoInfo& to) const;
    [[nodiscard]] cv::Mat bgr() const;
    /// The pose meta's `json`, or null.
    [[nodiscard]] nlohmann::json json() const;
    [[nodiscard]] std::vector<Cat> cats() const;
};

/// A chain of elements, as gst-launch would write it, that is fed by hand. A bare `toydetect` stands for
/// fctfdetect with the toy model.
class Harness {
public:
    explicit Harness(const std::string& description);

    /// Sends the frame's caps if they are new, and the frame at the next timestamp. Its pixels stay shared.
    GstFlowReturn push(const Frame& frame);
    Frame pull();
    Frame process(const Frame& frame);

    /// Takes the event.
    void send(GstEvent* event) const { gst_harness_push_event(get(), event); }
    /// Sends what a flushing seek does.
    void seek(GstClockTime to);
    /// The events that have been posted since the last call, such as "enter 1".
    std::vector<std::string> takeEvents();

    void set(const char* factory, const char* property, const std::string& value);
    /// The next message of these types that has been posted, or null.
    Owned<GstMessage> message(GstMessageType types);

    [[nodiscard]] GstHarness* get() const { return harness_.get(); }

    GstClockTime time = 0;
    GstClockTime frameDuration = GST_SECOND / 10;

private:
    Owned<GstBus> bus_;
    Owned<GstHarness> harness_;
    GstVideoInfo info_{};
};

/// The text of an error or a warning; empty for null.
std::string textOf(const Owned<GstMessage>& message);

std::vector<std::string> formatsOf(const char* factory);

} // namespace fctf::test
