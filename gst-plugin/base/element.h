#pragma once

#include <memory>
#include <stdexcept>

#include <gst/base/gstbasetransform.h>

#include "base/properties.h"

namespace fctf::gst {

/// Stops the pipeline with this code. Any other exception does so with GST_RESOURCE_ERROR_FAILED.
class Failure : public std::runtime_error {
public:
    Failure(GstResourceError errorCode, const std::string& message) : std::runtime_error(message), code(errorCode) {}

    GstResourceError code;
};

/// An element from its start to its stop: an in-place filter whose methods may throw.
class Element {
public:
    Element(GstBaseTransform* base, Properties& properties) : base_(base), properties_(properties) {}
    Element(const Element&) = delete;
    Element& operator=(const Element&) = delete;
    virtual ~Element() = default;

    virtual void setCaps(GstCaps* /*caps*/) {}
    /// Whether an event from upstream ends here.
    [[nodiscard]] virtual bool consumes(GstEvent* /*event*/) const { return false; }
    /// Sees each other event from upstream before it is passed on.
    virtual void onEvent(GstEvent* /*event*/) {}
    /// May change downstream's answer to the allocation query.
    virtual void onAllocation(GstQuery* /*query*/) {}
    /// The buffer is writable unless the class only watches, but its pixels may be shared.
    virtual void process(GstBuffer* buffer) = 0;
    virtual void stop() {}

protected:
    void warn(const std::string& message) const;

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
    std::unique_ptr<Element> (*start)(GstBaseTransform*, Properties&);
};

template <typename T> std::unique_ptr<Element> startElement(GstBaseTransform* base, Properties& properties) {
    return std::make_unique<T>(base, properties);
}

/// `description` must last as long as the process.
bool registerElement(GstPlugin* plugin, const ElementClass& description);

} // namespace fctf::gst
