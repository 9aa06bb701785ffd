#pragma once

#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include <gst/gst.h>

#include <fctf/error.h>

namespace fctf::video {

/// Shares the reference that it is given to a buffer, caps or a sample.
template <typename T> std::shared_ptr<T> adopt(T* object) {
    const auto release = [](T* owned) { gst_mini_object_unref(GST_MINI_OBJECT_CAST(owned)); };
    return object != nullptr ? std::shared_ptr<T>(object, release) : nullptr;
}

/// Frees a string of GLib's.
std::string taken(gchar* text);

/// A checksum in hexadecimal.
std::string digestOf(std::string_view bytes);

/// A failure that trying again cannot mend: a refused login, a wrong path, a missing element or a full disk.
class LastingError : public Error {
public:
    using Error::Error;
};

/// A GStreamer pipeline that needs no main loop. It keeps its first error, and its end, for wait().
class Pipeline {
public:
    /// The description holds no text of the user's.
    explicit Pipeline(const std::string& description);
    Pipeline(const Pipeline&) = delete;
    Pipeline& operator=(const Pipeline&) = delete;
    ~Pipeline();

    [[nodiscard]] GstElement* get() const { return pipeline_; }
    /// The pipeline owns the element. Null if there is none of that name.
    GstElement* operator[](const char* name) const;
    /// Adds a chain of elements while playing, and links the pad to it.
    void attach(GstPad* pad, const std::string& description);

    void play();
    /// Whether the stream has ended. Throws the first error.
    bool wait(std::chrono::milliseconds limit);

    /// For callbacks, out of which nothing may be thrown: what the work throws becomes the pipeline's error.
    void guard(const std::function<void()>& work);

private:
    void receive(GstMessage* message);

    GstElement* pipeline_ = nullptr;
    /// Guards the two below.
    std::mutex mutex_;
    std::exception_ptr error_;
    bool ended_ = false;
    std::condition_variable changed_;
};

} // namespace fctf::video
