#include "base/element.h"

namespace fctf::gst {
namespace {

struct State {
    Properties properties;
    /// Exists from start to stop, which GStreamer orders with the streaming thread's calls.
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

// No exception may cross a C callback.
template <typename Work> gboolean guarded(GstBaseTransform* base, const Work& work) {
    try {
        work();
        return TRUE;
    } catch (const std::exception& error) {
        const auto* failure = dynamic_cast<const Failure*>(&error);
        gst_element_message_full(GST_ELEMENT(base), GST_MESSAGE_ERROR, GST_RESOURCE_ERROR,
                                 failure != nullptr ? failure->code : GST_RESOURCE_ERROR_FAILED,
                                 g_utf8_make_valid(error.what(), -1), nullptr, __FILE__, descriptionOf(base).name, __LINE__);
        return FALSE;
    }
}

void setProperty(GObject* object, guint id, const GValue* value, GParamSpec* spec) {
    GST_OBJECT_LOCK(object);
    const bool started = GST_STATE(object) > GST_STATE_READY;
    GST_OBJECT_UNLOCK(object);
    if (started && (spec->flags & int{GST_PARAM_MUTABLE_PLAYING}) == 0) {
        GST_ELEMENT_WARNING(object, RESOURCE, SETTINGS, ("%s cannot change while the element runs", spec->name), (nullptr));
        return;
    }
    stateOf(object).properties.set(id - 1, value);
}

gboolean start(GstBaseTransform* base) {
    State& state = stateOf(base);
    return guarded(base, [&] { state.element = descriptionOf(base).start(base, state.properties); });
}

gboolean stop(GstBaseTransform* base) {
    stateOf(base).element.reset();
    return TRUE;
}

gboolean setCaps(GstBaseTransform* base, GstCaps* caps, GstCaps* /*outCaps*/) {
    return guarded(base, [&] { stateOf(base).element->setCaps(caps); });
}

gboolean sinkEvent(GstBaseTransform* base, GstEvent* event) {
    // Only serialised events come under the stream lock, which keeps the element from being stopped.
    if (GST_EVENT_IS_SERIALIZED(event) && stateOf(base).element) {
        guarded(base, [&] { stateOf(base).element->onEvent(event); });
    }
    return parentClass()->sink_event(base, event);
}

gboolean proposeAllocation(GstBaseTransform* base, GstQuery* decided, GstQuery* query) {
    const gboolean answered = parentClass()->propose_allocation(base, decided, query);
    guarded(base, [&] { stateOf(base).element->onAllocation(query); });
    return answered;
}

GstFlowReturn transformInPlace(GstBaseTransform* base, GstBuffer* buffer) {
    return guarded(base, [&] { stateOf(base).element->process(buffer); }) != FALSE ? GST_FLOW_OK : GST_FLOW_ERROR;
}

void initClass(gpointer memory, gpointer data) {
    const auto* description = static_cast<const ElementClass*>(data);
    static_cast<Class*>(memory)->description = description;

    auto* object = G_OBJECT_CLASS(memory);
    object->set_property = setProperty;
    object->get_property = [](GObject* self, guint id, GValue* value, GParamSpec*) { stateOf(self).properties.get(id - 1, value); };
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
    GstCaps* caps = gst_caps_from_string(description->caps.c_str());
    GST_MINI_OBJECT_FLAG_SET(caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
    gst_element_class_add_pad_template(element, gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
    gst_element_class_add_pad_template(element, gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));
    gst_caps_unref(caps);

    // GstVideoFilter would map frames for writing, which copies shared pixels, and would drop late frames.
    auto* transform = GST_BASE_TRANSFORM_CLASS(memory);
    transform->start = start;
    transform->stop = stop;
    transform->set_caps = setCaps;
    transform->sink_event = sinkEvent;
    transform->propose_allocation = proposeAllocation;
    transform->transform_ip = transformInPlace;
    transform->passthrough_on_same_caps = static_cast<gboolean>(description->onlyWatches);
}

void initInstance(GTypeInstance* instance, gpointer memory) {
    reinterpret_cast<Instance*>(instance)->state = new State{Properties(static_cast<Class*>(memory)->description->properties)};
}

} // namespace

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
