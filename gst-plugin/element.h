#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include <gst/base/gstbasetransform.h>

// What the elements share: a GstBaseTransform whose work is done by a C++ object.
namespace fctf::gst {

struct Unref {
    void operator()(GstCaps* caps) const { gst_caps_unref(caps); }
    void operator()(GstQuery* query) const { gst_query_unref(query); }
    void operator()(gchar* text) const { g_free(text); }
    void operator()(void* object) const { g_object_unref(object); }
};

template <typename T> using Owned = std::unique_ptr<T, Unref>;

inline constexpr auto kSetBeforeStart =
    static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | int{GST_PARAM_MUTABLE_READY});
inline constexpr auto kSetAnyTime =
    static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | int{GST_PARAM_MUTABLE_PLAYING});

/// The values of an element's properties at one moment.
class Settings {
public:
    /// `getter` is the g_value_get function of the property's type.
    template <typename T> T value(std::string_view name, T (*getter)(const GValue*)) const {
        return getter(at(indexOf(name)));
    }
    [[nodiscard]] bool flag(std::string_view name) const { return value(name, g_value_get_boolean) != FALSE; }
    /// Empty if it is not set.
    [[nodiscard]] std::string text(std::string_view name) const;

    /// Whether the property has been set, even to its default.
    [[nodiscard]] bool isSet(std::string_view name) const { return values_.at(indexOf(name)) != nullptr; }
    /// Whether the property has been set between the two moments, even to the same value.
    [[nodiscard]] bool setSince(const Settings& earlier, std::string_view name) const {
        return values_.at(indexOf(name)) != earlier.values_.at(indexOf(name));
    }

    bool operator==(const Settings& other) const { return values_ == other.values_; }

private:
    friend class Properties;

    [[nodiscard]] std::size_t indexOf(std::string_view name) const;
    [[nodiscard]] const GValue* at(std::size_t index) const;

    std::span<GParamSpec* const> specs_;
    /// Null until it is set.
    std::vector<std::shared_ptr<const GValue>> values_;
};

/// An element's properties. Any thread may use them.
class Properties {
public:
    explicit Properties(std::span<GParamSpec* const> specs);

    void set(std::size_t index, const GValue* value);
    void get(std::size_t index, GValue* value) const;

    [[nodiscard]] Settings now() const;

    /// Takes back the changes from `good` to `bad`, but not any that came later.
    void undo(const Settings& bad, const Settings& good);

private:
    /// Guards settings_; no other lock is taken under it.
    mutable std::mutex mutex_;
    Settings settings_;
};

/// Stops the pipeline with this code. Any other exception does so with GST_RESOURCE_ERROR_FAILED.
class Failure : public std::runtime_error {
public:
    Failure(GstResourceError errorCode, const std::string& message) : std::runtime_error(message), code(errorCode) {}

    GstResourceError code;
};

/// An element from its start to its stop: a filter whose methods may throw.
class Element {
public:
    Element(GstBaseTransform* base, Properties& properties) : base_(base), properties_(properties) {}
    Element(const Element&) = delete;
    Element& operator=(const Element&) = delete;
    virtual ~Element() = default;

    virtual void setCaps(GstCaps* /*caps*/) {}
    virtual void setOutputCaps(GstCaps* /*caps*/) {}
    /// Sees each serialised event from upstream before it is passed on.
    virtual void onEvent(GstEvent* /*event*/) {}
    /// May change downstream's answer to the allocation query.
    virtual void onAllocation(GstQuery* /*query*/) {}
    /// Whether a query from downstream ends here. It is called from any thread.
    [[nodiscard]] virtual bool consumes(GstQuery* /*query*/) const { return false; }
    /// A new buffer to process in place of this one, or null.
    virtual GstBuffer* substituteFor(GstBuffer* /*buffer*/) { return nullptr; }
    /// The buffer is writable unless the class only watches, but its pixels may be shared.
    virtual void process(GstBuffer* /*buffer*/) {}
    /// Takes the place of process() if the class chooses a size. The output has no meta that holds coordinates.
    virtual void render(GstBuffer* /*input*/, GstBuffer* /*output*/) {}
    virtual void stop() {}

protected:
    void warn(const std::string& message) const;
    /// For GST_DEBUG. It has the element's name.
    [[nodiscard]] GstDebugCategory* category() const;

    GstBaseTransform* base_;
    Properties& properties_;
};

struct ElementClass {
    const char* name;
    const char* typeName;
    const char* longName;
    const char* classification;
    const char* description;
    std::string sinkCaps;
    std::string sourceCaps;
    std::vector<GParamSpec*> properties;
    /// Whether buffers go through untouched.
    bool onlyWatches = false;
    /// The longest that it holds a buffer of a live source.
    GstClockTime liveLatency = 0;
    /// If set, the element makes new frames of the same format; this fixes their width and height.
    void (*chooseSize)(const Settings&, const GstCaps* input, GstStructure* output) = nullptr;
    std::unique_ptr<Element> (*start)(GstBaseTransform*, Properties&);
};

const ElementClass& cropClass();
const ElementClass& detectClass();
const ElementClass& logClass();
const ElementClass& overlayClass();

template <typename T> std::unique_ptr<Element> startElement(GstBaseTransform* base, Properties& properties) {
    return std::make_unique<T>(base, properties);
}

/// `description` must last as long as the process.
bool registerElement(GstPlugin* plugin, const ElementClass& description);

/// The outermost bin around an element.
Owned<GstElement> pipelineOf(GstElement* element);

/// The pipelines in which any of these elements is running.
std::vector<Owned<GstElement>> runningPipelines();

} // namespace fctf::gst
