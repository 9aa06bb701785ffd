#include "pipeline.h"

namespace fctf::video {
namespace {

[[noreturn]] void raise(GstMessage* message) {
    g_autoptr(GError) error = nullptr;
    gst_message_parse_error(message, &error, nullptr);
    const auto is = [&](GQuark domain, int code) { return g_error_matches(error, domain, code) != FALSE; };
    if (is(GST_STREAM_ERROR, GST_STREAM_ERROR_TYPE_NOT_FOUND) || is(GST_STREAM_ERROR, GST_STREAM_ERROR_WRONG_TYPE)) {
        throw LastingError("not a video that GStreamer can read");
    }
    // The debug detail is left out, as it may hold a URI with its password.
    std::string cause = error->message;
    cause.erase(cause.find_last_not_of(". \n") + 1);
    // To the HTTP source, a host that is out of reach is not found either; but then no server has given a status.
    const GstStructure* details = nullptr;
    gst_message_parse_error_details(message, &details);
    const bool unreached =
        std::string_view(G_OBJECT_TYPE_NAME(GST_MESSAGE_SRC(message))) == "GstSoupHTTPSrc" && details == nullptr;
    if (is(GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_AUTHORIZED) ||
        (is(GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND) && !unreached) ||
        is(GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN) || is(GST_STREAM_ERROR, GST_STREAM_ERROR_CODEC_NOT_FOUND)) {
        throw LastingError(cause);
    }
    // Its own words for that are "Internal data stream error".
    throw Error(unreached && is(GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED) ? "the server does not answer" : cause);
}

GstElement* checked(GstElement* parsed, GError* error) {
    if (error != nullptr) {
        const std::string cause = error->message;
        g_error_free(error);
        throw LastingError("GStreamer: " + cause);
    }
    return GST_ELEMENT(gst_object_ref_sink(parsed));
}

} // namespace

std::string taken(gchar* text) {
    const std::unique_ptr<gchar, decltype(&g_free)> owner(text, g_free);
    return text != nullptr ? text : "";
}

std::string digestOf(std::string_view bytes) {
    return taken(g_compute_checksum_for_data(G_CHECKSUM_SHA256, reinterpret_cast<const guchar*>(bytes.data()),
                                             bytes.size()))
        .substr(0, 32);
}

Pipeline::Pipeline(const std::string& description) {
    gst_init(nullptr, nullptr);
    GError* error = nullptr;
    GstElement* parsed = gst_parse_launch_full(description.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
    pipeline_ = checked(parsed, error);
    const auto onMessage = [](GstBus*, GstMessage* message, gpointer data) {
        auto& self = *static_cast<Pipeline*>(data);
        self.guard([&] { self.receive(message); });
        gst_message_unref(message);
        return GST_BUS_DROP;
    };
    g_autoptr(GstBus) bus = gst_element_get_bus(pipeline_);
    gst_bus_set_sync_handler(bus, onMessage, this, nullptr);
}

Pipeline::~Pipeline() {
    gst_element_set_state(pipeline_, GST_STATE_NULL);
    gst_object_unref(pipeline_);
}

void Pipeline::receive(GstMessage* message) {
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
        raise(message);
    }
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS) {
        const std::scoped_lock lock(mutex_);
        ended_ = true;
        changed_.notify_all();
    }
}

GstElement* Pipeline::operator[](const char* name) const {
    g_autoptr(GstElement) element = gst_bin_get_by_name(GST_BIN(pipeline_), name);
    return element;
}

void Pipeline::attach(GstPad* pad, const std::string& description) {
    GError* error = nullptr;
    GstElement* parsed =
        gst_parse_bin_from_description_full(description.c_str(), TRUE, nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
    g_autoptr(GstElement) chain = checked(parsed, error);
    gst_bin_add(GST_BIN(pipeline_), chain);
    gst_element_sync_state_with_parent(chain);
    g_autoptr(GstPad) entry = gst_element_get_static_pad(chain, "sink");
    gst_pad_link(pad, entry);
}

void Pipeline::play() {
    if (gst_element_set_state(pipeline_, GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE) {
        wait({});
        throw Error("GStreamer cannot start");
    }
}

bool Pipeline::wait(std::chrono::milliseconds limit) {
    std::unique_lock lock(mutex_);
    const auto isOver = [&] { return ended_ || error_; };
    if (limit.count() > 0) {
        changed_.wait_for(lock, limit, isOver);
    }
    if (error_) {
        std::rethrow_exception(error_);
    }
    return ended_;
}

void Pipeline::guard(const std::function<void()>& work) {
    try {
        work();
    } catch (const std::exception&) {
        const std::scoped_lock lock(mutex_);
        error_ = error_ ? error_ : std::current_exception();
        changed_.notify_all();
    }
}

} // namespace fctf::video
