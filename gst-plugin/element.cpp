#include "element.h"

#include <algorithm>
#include <set>

#include <gst/video/video.h>

namespace fctf::gst {
namespace {

struct State {
    Properties properties;
    /// Exists from start to stop. It changes under the sink pad's stream lock and then `running.mutex`.
    std::unique_ptr<Element> element{};
};

struct Running {
    std::mutex mutex;
    std::set<GstElement*> elements;
};

// Never destroyed, as a program may exit while its pipeline plays.
Running& running = *new Running;

struct Instance {
    GstBaseTransform base;
    State* state;
};

struct Class {
    GstBaseTransformClass base;
    const ElementClass* description;
    GstDebugCategory* category;
};

State& stateOf(void* object) {
    return *static_cast<Instance*>(object)->state;
}

const Class& classOf(void* object) {
    return *reinterpret_cast<Class*>(G_OBJECT_GET_CLASS(object));
}

const ElementClass& descriptionOf(void* object) {
    return *classOf(object).description;
}

GstBaseTransformClass* parentClass() {
    return GST_BASE_TRANSFORM_CLASS(g_type_class_peek(GST_TYPE_BASE_TRANSFORM));
}

// What a bug report needs: the version, the settings and the stream's format.
std::string circumstancesOf(void* element) {
    std::string text = "fctf " FCTF_VERSION ", " + std::string(descriptionOf(element).name);
    const Settings settings = stateOf(element).properties.now();
    for (const GParamSpec* spec : descriptionOf(element).properties) {
        if (settings.isSet(spec->name)) {
            const Owned<gchar> value(settings.value(spec->name, g_strdup_value_contents));
            text.append(" ").append(spec->name).append("=").append(value.get());
        }
    }
    const Owned<GstCaps> caps(gst_pad_get_current_caps(GST_BASE_TRANSFORM_SINK_PAD(element)));
    return text + ", on " + (caps ? Owned<gchar>(gst_caps_to_string(caps.get())).get() : "no caps yet");
}

void post(void* element, GstMessageType type, GstResourceError code, const std::string& text) {
    GST_CAT_WARNING_OBJECT(classOf(element).category, element, "%s", text.c_str());
    gst_element_message_full(GST_ELEMENT(element), type, GST_RESOURCE_ERROR, code, g_utf8_make_valid(text.c_str(), -1),
                             g_utf8_make_valid(circumstancesOf(element).c_str(), -1), __FILE__,
                             descriptionOf(element).name, __LINE__);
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
    {
        const std::scoped_lock lock(running.mutex);
        running.elements.erase(GST_ELEMENT(base));
        if (element) {
            running.elements.insert(GST_ELEMENT(base));
        }
        stateOf(base).element.swap(element);
    }
    GST_PAD_STREAM_UNLOCK(base->sinkpad);
    return element;
}

gboolean start(GstBaseTransform* base) {
    GST_CAT_INFO_OBJECT(classOf(base).category, base, "starting %s", circumstancesOf(base).c_str());
    return guarded(base, [&] { exchangeElement(base, descriptionOf(base).start(base, stateOf(base).properties)); });
}

gboolean stop(GstBaseTransform* base) {
    // A failure is posted, but must not keep the pads from being deactivated.
    if (const std::unique_ptr<Element> element = exchangeElement(base, nullptr)) {
        guarded(base, [&] { element->stop(); });
    }
    return TRUE;
}

gboolean query(GstBaseTransform* base, GstPadDirection direction, GstQuery* query) {
    if (direction == GST_PAD_SRC && GST_QUERY_TYPE(query) == GST_QUERY_CUSTOM) {
        const std::scoped_lock lock(running.mutex);
        if (stateOf(base).element && stateOf(base).element->consumes(query)) {
            // A mixer asks its inputs only until one says yes.
            return FALSE;
        }
    }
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
    const Owned<GstCaps> caps(gst_caps_from_string(text.c_str()));
    GST_MINI_OBJECT_FLAG_SET(caps.get(), GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
    gst_element_class_add_pad_template(element, gst_pad_template_new(name, direction, GST_PAD_ALWAYS, caps.get()));
}

gboolean setCaps(GstBaseTransform* base, GstCaps* caps, GstCaps* outCaps) {
    GST_CAT_DEBUG_OBJECT(classOf(base).category, base, "caps are %" GST_PTR_FORMAT, caps);
    return ifStarted(base, [&](Element& element) {
        element.setCaps(caps);
        element.setOutputCaps(outCaps);
    });
}

gboolean sinkEvent(GstBaseTransform* base, GstEvent* event) {
    // Only serialised events come under the stream lock, which keeps the element from being stopped.
    if (GST_EVENT_IS_SERIALIZED(event) && stateOf(base).element &&
        guarded(base, [&] { stateOf(base).element->onEvent(event); }) == FALSE) {
        gst_event_unref(event);
        return FALSE;
    }
    return parentClass()->sink_event(base, event);
}

gboolean proposeAllocation(GstBaseTransform* base, GstQuery* decided, GstQuery* query) {
    const gboolean answered = parentClass()->propose_allocation(base, decided, query);
    ifStarted(base, [&](Element& element) { element.onAllocation(query); });
    return answered;
}

GstFlowReturn prepareOutput(GstBaseTransform* base, GstBuffer* input, GstBuffer** output) {
    if (ifStarted(base, [&](Element& element) { *output = element.substituteFor(input); }) == FALSE) {
        return GST_FLOW_ERROR;
    }
    return *output != nullptr ? GST_FLOW_OK : parentClass()->prepare_output_buffer(base, input, output);
}

GstFlowReturn transformInPlace(GstBaseTransform* base, GstBuffer* buffer) {
    return ifStarted(base, [&](Element& element) { element.process(buffer); }) != FALSE ? GST_FLOW_OK : GST_FLOW_ERROR;
}

GstCaps* inAnySize(GstBaseTransform* /*base*/, GstPadDirection /*direction*/, GstCaps* caps, GstCaps* filter) {
    const Owned<GstCaps> any(gst_caps_copy(caps));
    for (guint i = 0; i < gst_caps_get_size(caps); ++i) {
        gst_structure_set(gst_caps_get_structure(any.get(), i), "width", GST_TYPE_INT_RANGE, 1, G_MAXINT, "height",
                          GST_TYPE_INT_RANGE, 1, G_MAXINT, nullptr);
    }
    return filter != nullptr ? gst_caps_intersect_full(filter, any.get(), GST_CAPS_INTERSECT_FIRST)
                             : gst_caps_copy(any.get());
}

// GstVideoFilter would do some of this, but maps frames itself.
void makeResizer(GstBaseTransformClass* transform) {
    transform->transform_ip = nullptr;
    transform->transform_caps = inAnySize;
    transform->fixate_caps = [](GstBaseTransform* base, GstPadDirection, GstCaps* input, GstCaps* output) {
        output = gst_caps_make_writable(gst_caps_truncate(output));
        descriptionOf(base).chooseSize(stateOf(base).properties.now(), input, gst_caps_get_structure(output, 0));
        return gst_caps_fixate(output);
    };
    transform->transform_size = [](GstBaseTransform*, GstPadDirection, GstCaps*, gsize, GstCaps* output, gsize* size) {
        GstVideoInfo info{};
        const gboolean known = gst_video_info_from_caps(&info, output);
        *size = info.size;
        return known;
    };
    // The default drops the metas that have tags. GstAnalytics has coordinates, but no tags.
    transform->transform_meta = [](GstBaseTransform* base, GstBuffer* output, GstMeta* meta, GstBuffer* input) {
        return std::string_view(g_type_name(meta->info->api)).starts_with("GstAnalytics")
                   ? FALSE
                   : parentClass()->transform_meta(base, output, meta, input);
    };
    transform->transform = [](GstBaseTransform* base, GstBuffer* input, GstBuffer* output) {
        return ifStarted(base, [&](Element& element) { element.render(input, output); }) != FALSE ? GST_FLOW_OK
                                                                                                  : GST_FLOW_ERROR;
    };
}

void initClass(gpointer memory, gpointer data) {
    const auto* description = static_cast<const ElementClass*>(data);
    static_cast<Class*>(memory)->description = description;
    GST_DEBUG_CATEGORY_INIT(static_cast<Class*>(memory)->category, description->name, 0, description->longName);

    auto* object = G_OBJECT_CLASS(memory);
    object->set_property = setProperty;
    object->get_property = [](GObject* self, guint id, GValue* value, GParamSpec*) {
        stateOf(self).properties.get(id - 1, value);
    };
    object->finalize = [](GObject* self) {
        {
            const std::scoped_lock lock(running.mutex);
            running.elements.erase(GST_ELEMENT(self));
        }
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
    transform->prepare_output_buffer = prepareOutput;
    transform->transform_ip = transformInPlace;
    transform->passthrough_on_same_caps = static_cast<gboolean>(description->onlyWatches);
    if (description->chooseSize != nullptr) {
        makeResizer(transform);
    }
}

void initInstance(GTypeInstance* instance, gpointer memory) {
    reinterpret_cast<Instance*>(instance)->state =
        new State{Properties(static_cast<Class*>(memory)->description->properties)};
}

} // namespace

std::string Settings::text(std::string_view name) const {
    const char* text = value(name, g_value_get_string);
    return text != nullptr ? text : "";
}

std::size_t Settings::indexOf(std::string_view name) const {
    return std::ranges::find(specs_, name, &GParamSpec::name) - specs_.begin();
}

const GValue* Settings::at(std::size_t index) const {
    return values_.at(index) ? values_[index].get() : g_param_spec_get_default_value(specs_[index]);
}

Properties::Properties(std::span<GParamSpec* const> specs) {
    settings_.specs_ = specs;
    settings_.values_.resize(specs.size());
}

void Properties::set(std::size_t index, const GValue* value) {
    const std::scoped_lock lock(mutex_);
    settings_.values_[index] = {static_cast<GValue*>(g_boxed_copy(G_TYPE_VALUE, value)),
                                [](GValue* copy) { g_boxed_free(G_TYPE_VALUE, copy); }};
}

void Properties::get(std::size_t index, GValue* value) const {
    g_value_copy(now().at(index), value);
}

Settings Properties::now() const {
    const std::scoped_lock lock(mutex_);
    return settings_;
}

void Properties::undo(const Settings& bad, const Settings& good) {
    const std::scoped_lock lock(mutex_);
    for (std::size_t i = 0; i < settings_.values_.size(); ++i) {
        if (settings_.values_[i] == bad.values_[i]) {
            settings_.values_[i] = good.values_[i];
        }
    }
}

void Element::warn(const std::string& message) const {
    post(base_, GST_MESSAGE_WARNING, GST_RESOURCE_ERROR_SETTINGS, message);
}

GstDebugCategory* Element::category() const {
    return classOf(base_).category;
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

Owned<GstElement> pipelineOf(GstElement* element) {
    Owned<GstElement> outermost(GST_ELEMENT(gst_object_ref(element)));
    while (GstObject* parent = gst_element_get_parent(outermost.get())) {
        outermost.reset(GST_ELEMENT(parent));
    }
    return outermost;
}

std::vector<Owned<GstElement>> runningPipelines() {
    std::vector<Owned<GstElement>> pipelines;
    const std::scoped_lock lock(running.mutex);
    for (GstElement* element : running.elements) {
        if (Owned<GstElement> pipeline = pipelineOf(element); std::ranges::count(pipelines, pipeline) == 0) {
            pipelines.push_back(std::move(pipeline));
        }
    }
    return pipelines;
}

} // namespace fctf::gst
