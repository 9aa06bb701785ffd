#include "base/element.h"

namespace fctf::gst {
namespace {

struct State {
    Properties properties;
    /// Exists from start to stop. The sink pad's stream lock guards it.
    std::unique_ptr<Element> element{};
};

struct Instance {
    GstBaseTransform base;
    State* state;
};

struct Class {
    GstBaseTransformClass base;
    const ElementClass* description;
};

State& stateOf(void* object) {
    return *static_cast<Instance*>(object)->state;
}

const ElementClass& descriptionOf(void* object) {
    return *reinterpret_cast<Class*>(G_OBJECT_GET_CLASS(object))->description;
}

GstBaseTransformClass* parentClass() {
    return GST_BASE_TRANSFORM_CLASS(g_type_class_peek(GST_TYPE_BASE_TRANSFORM));
}

void post(void* element, GstMessageType type, GstResourceError code, const std::string& text) {
    gst_element_message_full(GST_ELEMENT(element), type, GST_RESOURCE_ERROR, code, g_utf8_make_valid(text.c_str(), -1),
                             nullptr, __FILE__, descriptionOf(element).name, __LINE__);
}

// No exception may cross a C callback.
template <typename Work> gboolean guarded(GstBaseTransform* base, const Work& work) {
    try {
        work();
        return TRUE;
    } catch (const Failure& failure) {
        post(base, GST_MESSAGE_ERROR, failure.code, failure.what());
    } catch (const std::exception& error) {
        post(base, GST_MESSAGE_ERROR, GST_RESOURCE_ERROR_FAILED, error.what());
    }
    return FALSE;
}

void setProperty(GObject* object, guint id, const GValue* value, GParamSpec* spec) {
    GST_OBJECT_LOCK(object);
    const bool started = GST_STATE(object) > GST_STATE_READY;
    GST_OBJECT_UNLOCK(object);
    if (started && (spec->flags & int{GST_PARAM_MUTABLE_PLAYING}) == 0) {
        post(object, GST_MESSAGE_WARNING, GST_RESOURCE_ERROR_SETTINGS,
             std::string(spec->name) + " cannot change while the element runs");
        return;
    }
    stateOf(object).properties.set(id - 1, value);
}

// An allocation query, with the caps that it may bring, also reaches an element that has just been stopped.
template <typename Work> gboolean ifStarted(GstBaseTransform* base, const Work& work) {
    Element* element = stateOf(base).element.get();
    return element != nullptr ? guarded(base, [&] { work(*element); }) : FALSE;
}

std::unique_ptr<Element> exchangeElement(GstBaseTransform* base, std::unique_ptr<Element> element) {
    GST_PAD_STREAM_LOCK(base->sinkpad);
    stateOf(base).element.swap(element);
    GST_PAD_STREAM_UNLOCK(base->sinkpad);
    return element;
}

gboolean start(GstBaseTransform* base) {
    return guarded(base, [&] { exchangeElement(base, descriptionOf(base).start(base, stateOf(base).properties)); });
}

gboolean stop(GstBaseTransform* base) {
    const std::unique_ptr<Element> element = exchangeElement(base, nullptr);
    return element ? guarded(base, [&] { element->stop(); }) : TRUE;
}

gboolean query(GstBaseTransform* base, GstPadDirection direction, GstQuery* query) {
    const gboolean answered = parentClass()->query(base, direction, query);
    if (answered != FALSE && direction == GST_PAD_SRC && GST_QUERY_TYPE(query) == GST_QUERY_LATENCY) {
        gboolean live = FALSE;
        GstClockTime least = 0;
        GstClockTime most = 0;
        gst_query_parse_latency(query, &live, &least, &most);
        const GstClockTime own = live != FALSE ? descriptionOf(base).liveLatency : 0;
        gst_query_set_latency(query, live, least + own, GST_CLOCK_TIME_IS_VALID(most) ? most + own : most);
    }
    return answered;
}

void addPad(GstElementClass* element, const char* name, GstPadDirection direction, const std::string& text) {
    GstCaps* caps = gst_caps_from_string(text.c_str());
    GST_MINI_OBJECT_FLAG_SET(caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
    gst_element_class_add_pad_template(element, gst_pad_template_new(name, direction, GST_PAD_ALWAYS, caps));
    gst_caps_unref(caps);
}

gboolean setCaps(GstBaseTransform* base, GstCaps* caps, GstCaps* /*outCaps*/) {
    return ifStarted(base, [&](Element& element) { element.setCaps(caps); });
}

gboolean sinkEvent(GstBaseTransform* base, GstEvent* event) {
    // Only serialised events come under the stream lock, which keeps the element from being stopped.
    if (GST_EVENT_IS_SERIALIZED(event) && stateOf(base).element) {
        if (stateOf(base).element->consumes(event)) {
            gst_event_unref(event);
            return TRUE;
        }
        if (guarded(base, [&] { stateOf(base).element->onEvent(event); }) == FALSE) {
            gst_event_unref(event);
            return FALSE;
        }
    }
    return parentClass()->sink_event(base, event);
}

gboolean proposeAllocation(GstBaseTransform* base, GstQuery* decided, GstQuery* query) {
    const gboolean answered = parentClass()->propose_allocation(base, decided, query);
    ifStarted(base, [&](Element& element) { element.onAllocation(query); });
    return answered;
}

GstFlowReturn transformInPlace(GstBaseTransform* base, GstBuffer* buffer) {
    return ifStarted(base, [&](Element& element) { element.process(buffer); }) != FALSE ? GST_FLOW_OK : GST_FLOW_ERROR;
}

void initClass(gpointer memory, gpointer data) {
    const auto* description = static_cast<const ElementClass*>(data);
    static_cast<Class*>(memory)->description = description;

    auto* object = G_OBJECT_CLASS(memory);
    object->set_property = setProperty;
    object->get_property = [](GObject* self, guint id, GValue* value, GParamSpec*) {
        stateOf(self).properties.get(id - 1, value);
    };
    object->finalize = [](GObject* self) {
        delete &stateOf(self);
        G_OBJECT_CLASS(parentClass())->finalize(self);
    };
    for (guint i = 0; i < description->properties.size(); ++i) {
        g_object_class_install_property(object, i + 1, description->properties[i]);
    }

    auto* element = GST_ELEMENT_CLASS(memory);
    gst_element_class_set_static_metadata(element, description->longName, description->classification,
                                          description->description, "The fctf project");
    addPad(element, "sink", GST_PAD_SINK, description->sinkCaps);
    addPad(element, "src", GST_PAD_SRC, description->sourceCaps);

    // GstVideoFilter would map frames for writing, which copies shared pixels, and would drop late frames.
    auto* transform = GST_BASE_TRANSFORM_CLASS(memory);
    transform->start = start;
    transform->stop = stop;
    transform->query = query;
    transform->set_caps = setCaps;
    transform->sink_event = sinkEvent;
    transform->propose_allocation = proposeAllocation;
    transform->transform_ip = transformInPlace;
    transform->passthrough_on_same_caps = static_cast<gboolean>(description->onlyWatches);
}

void initInstance(GTypeInstance* instance, gpointer memory) {
    reinterpret_cast<Instance*>(instance)->state =
        new State{Properties(static_cast<Class*>(memory)->description->properties)};
}

} // namespace

void Element::warn(const std::string& message) const {
    post(base_, GST_MESSAGE_WARNING, GST_RESOURCE_ERROR_SETTINGS, message);
}

bool registerElement(GstPlugin* plugin, const ElementClass& description) {
    GTypeInfo info{};
    info.class_size = sizeof(Class);
    info.class_init = initClass;
    info.class_data = &description;
    info.instance_size = sizeof(Instance);
    info.instance_init = initInstance;
    const GType type = g_type_register_static(GST_TYPE_BASE_TRANSFORM, description.typeName, &info, GTypeFlags{});
    return gst_element_register(plugin, description.name, GST_RANK_NONE, type) != FALSE;
}

} // namespace fctf::gst
