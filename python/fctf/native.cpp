// fctf._native: arrays as the library's images, and its reports as the classes of fctf._reports.

#include <algorithm>
#include <limits>
#include <mutex>
#include <variant>

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <fctf/draw.h>
#include <fctf/error.h>
#include <fctf/json.h>
#include <fctf/stream.h>

namespace py = pybind11;

namespace fctf {
namespace {

using Search = std::tuple<double, double, double, int>;
using Corners = std::vector<std::pair<double, double>>;
using Zones = std::variant<std::string, std::vector<std::pair<std::string, Corners>>>;

/// Held for as long as the process runs, since the interpreter ends before C++'s statics do.
struct Classes {
    py::handle point, box, head, cat, event, report, error;
} classes;

/// An array's pixels, which stay where they are while this lives.
template <typename Byte> class Pixels {
public:
    Pixels(const py::object& array, const std::string& order) {
        if (order != "bgr" && order != "rgb") {
            throw Error("the order of the channels must be 'bgr' or 'rgb'");
        }
        describe(array, order == "bgr");
        const auto& first = image.components[0];
        const bool rowByRow = first.sampleStride >= buffer_.itemsize &&
                              std::abs(first.rowStride) > (image.width - 1L) * first.sampleStride;
        if (!rowByRow && std::int64_t{image.width} * image.height <= kMaxImagePixels && buffer_.size > 0) {
            if (kWrites) {
                throw Error("cannot draw on an array whose columns are reversed or transposed; give a copy");
            }
            describe(array.attr("copy")(), order == "bgr");
        }
    }

    BasicImage<Byte> image;

private:
    static constexpr bool kWrites = !std::is_const_v<Byte>;

    void describe(const py::object& array, bool bgr) {
        if (!py::hasattr(array, "dtype")) {
            throw py::type_error("an image must be a numpy array");
        }
        buffer_ = py::buffer(array).request(kWrites);
        const std::vector<py::ssize_t>& shape = buffer_.shape;
        const py::ssize_t channels = shape.size() == 2 ? 1 : shape.size() == 3 ? shape[2] : 0;
        if ((buffer_.format != "B" && buffer_.format != "H") || (channels != 1 && channels != 3 && channels != 4)) {
            throw py::type_error(py::str("an image must be uint8 or uint16, of (height, width) or (height, width, 1, 3 "
                                         "or 4); this is {} of {}")
                                     .format(array.attr("dtype"), array.attr("shape")));
        }
        const auto narrowed = [](py::ssize_t number) {
            return static_cast<int>(std::clamp<py::ssize_t>(number, -1, std::numeric_limits<int>::max()));
        };
        image = {narrowed(shape[1]), narrowed(shape[0]), channels == 1 ? ColourSpace::Grey : ColourSpace::Rgb};
        for (int i = 0; i < 3; ++i) {
            const py::ssize_t offset = channels == 1 ? 0 : (bgr ? 2 - i : i) * buffer_.strides[2];
            image.components[i] = {static_cast<Byte*>(buffer_.ptr) + offset, buffer_.strides[0],
                                   narrowed(buffer_.strides[1]), 8 * narrowed(buffer_.itemsize)};
        }
    }

    py::buffer_info buffer_;
};

/// Calls one object from one thread at a time, while Python's other threads run.
template <typename T> class Guarded {
public:
    explicit Guarded(T object) : object_(std::move(object)) {}

    template <typename Work> auto run(const Work& work) {
        const py::gil_scoped_release released;
        const std::scoped_lock lock(mutex_);
        return work(object_);
    }

private:
    std::mutex mutex_;
    T object_;
};

Model modelOf(const std::optional<std::string>& file) {
    return file ? Model::load(*file) : Model::builtIn();
}

Options optionsOf(const Search& search) {
    const auto [threshold, minRadius, maxRadius, threads] = search;
    return {threshold, minRadius, maxRadius, threads};
}

std::shared_ptr<const Mask> maskOf(const py::buffer& array) {
    const py::buffer_info buffer = array.request();
    if (buffer.ndim != 2 || (buffer.format != "B" && buffer.format != "?")) {
        throw py::type_error("a mask must be uint8 or bool, of (height, width)");
    }
    const auto* pixels = static_cast<const std::uint8_t*>(buffer.ptr);
    return std::make_shared<Mask>(
        Mask{static_cast<int>(buffer.shape[1]), static_cast<int>(buffer.shape[0]), {pixels, pixels + buffer.size}});
}

std::vector<Zone> zonesOf(const Zones& given) {
    if (const auto* text = std::get_if<std::string>(&given)) {
        return parseZones(*text);
    }
    std::vector<Zone> zones;
    for (const auto& [name, corners] : std::get<1>(given)) {
        zones.push_back({name, {}});
        for (const auto& [x, y] : corners) {
            zones.back().corners.push_back({x, y});
        }
    }
    return zones;
}

py::object toPython(const std::string& text) {
    return text.empty()
               ? py::none()
               : py::reinterpret_steal<py::object>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

py::object toPython(const Point& point) {
    return classes.point(point.x, point.y);
}

template <typename T> py::list toPython(const std::vector<T>& items);

py::object toPython(const Cat& cat) {
    const auto [left, top, right, bottom] = boxAround(cat);
    return classes.cat(cat.id > 0 ? std::optional(cat.id) : std::nullopt, cat.score, cat.entered, toPython(cat.name),
                       cat.zones ? toPython(*cat.zones) : py::list(), classes.box(left, top, right, bottom),
                       classes.head(cat.head.centre.x, cat.head.centre.y, cat.head.radius, cat.headSeen),
                       toPython(cat.belly), cat.headSeen ? cat.tilt : std::nullopt);
}

py::object toPython(const Event& event) {
    const bool leaves = event.type == Event::Type::Leave || event.type == Event::Type::ZoneLeave;
    return classes.event(nameOf(event.type), event.id, toPython(event.name), toPython(event.zone),
                         leaves ? std::optional(event.duration) : std::nullopt, event.bestPts);
}

template <typename T> py::list toPython(const std::vector<T>& items) {
    py::list list;
    for (const T& item : items) {
        list.append(toPython(item));
    }
    return list;
}

py::object toPython(const FrameReport& report) {
    const py::dict zones;
    for (const Zone& zone : report.zones) {
        zones[toPython(zone.name)] = toPython(zone.corners);
    }
    return classes.report(report.frame, report.pts, report.fresh, report.width, report.height, toPython(report.cats),
                          toPython(report.events), toPython(report.source), toPython(report.time), zones);
}

double numberIn(const py::handle& object, const char* name) {
    return py::float_(object.attr(name));
}

Point pointOf(const py::handle& point) {
    return {numberIn(point, "x"), numberIn(point, "y")};
}

Cat catOf(const py::handle& cat) {
    const py::object head = cat.attr("head");
    const py::object body = cat.attr("body");
    return {.head = {pointOf(head), numberIn(head, "radius")},
            .belly = pointOf(cat.attr("belly")),
            .score = numberIn(cat, "score"),
            .id = cat.attr("id").cast<std::optional<int>>().value_or(0),
            .tilt = cat.attr("tilt").cast<std::optional<double>>(),
            .body = {numberIn(body, "left"), numberIn(body, "top"), numberIn(body, "right"), numberIn(body, "bottom")},
            .headSeen = head.attr("seen").cast<bool>(),
            .name = cat.attr("name").cast<std::optional<std::string>>().value_or("")};
}

void drawOn(const py::object& array, const std::string& order, const py::iterable& cats, const py::dict& zones,
            bool labels, bool boxes, const std::optional<std::array<std::uint8_t, 3>>& colour, double lineWidth) {
    const Pixels<std::uint8_t> pixels(array, order);
    FrameReport report{.width = pixels.image.width, .height = pixels.image.height};
    for (const py::handle& cat : cats) {
        report.cats.push_back(catOf(cat));
    }
    for (const auto& [name, corners] : zones) {
        report.zones.push_back({name.cast<std::string>(), {}});
        for (const py::handle& corner : corners) {
            report.zones.back().corners.push_back(pointOf(corner));
        }
    }
    Style style{.lineWidth = lineWidth, .labels = labels, .boxes = boxes};
    if (colour) {
        style.colour = Colour{(*colour)[0], (*colour)[1], (*colour)[2]};
    }
    const py::gil_scoped_release released;
    draw(report, pixels.image, style);
}

void defineDetector(const py::module_& module) {
    py::class_<Guarded<Detector>>(module, "Detector")
        .def(py::init([](const std::optional<std::string>& model, const Search& search) {
            return std::make_unique<Guarded<Detector>>(Detector(modelOf(model), optionsOf(search)));
        }))
        .def("detect", [](Guarded<Detector>& self, const py::object& array, const std::string& order) {
            const Pixels<const std::uint8_t> pixels(array, order);
            return toPython(self.run([&](Detector& detector) { return detector.detect(pixels.image); }));
        });
}

void defineStream(const py::module_& module) {
    py::class_<Guarded<Stream>>(module, "Stream")
        .def(py::init([](const std::optional<std::string>& model, const Search& search, bool track, bool motionGate,
                         int interval, const std::optional<std::array<double, 4>>& region,
                         const std::optional<py::buffer>& mask, const std::string& source, double leaveAfter,
                         const Zones& zones) {
            const auto [x, y, width, height] = region.value_or(std::array<double, 4>());
            const StreamOptions options{.search = optionsOf(search),
                                        .track = track,
                                        .motionGate = motionGate,
                                        .interval = interval,
                                        .region =
                                            region ? std::optional(Box{x, y, x + width, y + height}) : std::nullopt,
                                        .mask = mask ? maskOf(*mask) : nullptr,
                                        .source = source,
                                        .leaveAfter = leaveAfter,
                                        .zones = zonesOf(zones)};
            return std::make_unique<Guarded<Stream>>(Stream(modelOf(model), options));
        }))
        .def("process",
             [](Guarded<Stream>& self, const py::object& array, const std::string& order, std::optional<double> pts,
                double duration, bool live) {
                 const Pixels<const std::uint8_t> pixels(array, order);
                 const VideoFrame frame{.image = pixels.image, .pts = pts, .duration = duration, .live = live};
                 return toPython(self.run([&](Stream& stream) { return stream.process(frame); }));
             })
        .def("restart", [](Guarded<Stream>& self) { self.run([](Stream& stream) { stream.restart(); }); })
        .def("finish",
             [](Guarded<Stream>& self) { return toPython(self.run([](Stream& stream) { return stream.finish(); })); });
}

// pybind11's own translation fails on a file name that is not UTF-8.
void translate(std::exception_ptr thrown) {
    try {
        std::rethrow_exception(std::move(thrown));
    } catch (const Error& error) {
        PyErr_SetObject(classes.error.ptr(), toPython(std::string(error.what())).ptr());
    }
}

} // namespace
} // namespace fctf

// NOLINTNEXTLINE(readability-identifier-naming): Python fixes the entry point's name
PYBIND11_MODULE(_native, module) {
    using namespace fctf;
    const py::module_ reports = py::module_::import("fctf._reports");
    const auto named = [&](const char* name) { return py::object(reports.attr(name)).release(); };
    classes = {
        named("Point"),
        named("Box"),
        named("Head"),
        named("Cat"),
        named("Event"),
        named("Report"),
        PyErr_NewExceptionWithDoc("fctf.Error", "A bad option, image or model file.", PyExc_ValueError, nullptr)};
    py::register_local_exception_translator(translate);
    module.attr("Error") = classes.error;
    module.attr("__version__") = FCTF_VERSION;
    defineDetector(module);
    defineStream(module);
    module.def("draw", drawOn);
}
