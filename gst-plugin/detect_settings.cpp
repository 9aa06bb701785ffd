#include "detect_settings.h"

#include <algorithm>
#include <filesystem>
#include <sstream>

#include <gdk-pixbuf/gdk-pixbuf.h>
#include <gst/video/video.h>

#include <fctf/error.h>

namespace fctf::gst {
namespace {

Box parseRegion(const std::string& text) {
    std::istringstream stream(text);
    stream.imbue(std::locale::classic());
    double x = 0;
    double y = 0;
    double width = 0;
    double height = 0;
    std::string commas(3, ' ');
    std::string rest;
    if (!(stream >> x >> commas[0] >> y >> commas[1] >> width >> commas[2] >> height) || commas != ",,," ||
        stream >> rest || width < 1 || height < 1) {
        throw Error("region is \"" + text + "\"; give x,y,width,height in pixels, such as 100,50,320,240");
    }
    return {x, y, x + width, y + height};
}

Model modelIn(const std::string& file) {
    return file.empty() ? Model::builtIn() : Model::load(file);
}

// Not pngdec, which ignores a grey picture's transparency and mixes up the channels of a 16-bit one with alpha.
Owned<GdkPixbuf> readPicture(const std::string& file) {
    constexpr std::int64_t kMaxPixels = std::int64_t{8192} * 8192;
    if (std::error_code cause; !std::filesystem::is_regular_file(file, cause)) {
        throw Error(file + ": " + (cause ? cause.message() : "not a file"));
    }
    int width = 0;
    int height = 0;
    if (gdk_pixbuf_get_file_info(file.c_str(), &width, &height) != nullptr &&
        std::int64_t{width} * height > kMaxPixels) {
        throw Error(file + ": a mask may have as many pixels as 8192x8192");
    }
    g_autoptr(GError) error = nullptr;
    Owned<GdkPixbuf> picture(gdk_pixbuf_new_from_file(file.c_str(), &error));
    if (!picture) {
        throw Error(file + ": cannot be read as a picture: " + error->message);
    }
    return picture;
}

std::shared_ptr<const Mask> maskIn(const std::string& file) {
    if (file.empty()) {
        return nullptr;
    }
    const Owned<GdkPixbuf> picture = readPicture(file);
    Mask mask{gdk_pixbuf_get_width(picture.get()), gdk_pixbuf_get_height(picture.get()), {}};
    const int channels = gdk_pixbuf_get_n_channels(picture.get());
    for (std::ptrdiff_t y = 0; y < mask.height; ++y) {
        const guint8* pixel = gdk_pixbuf_read_pixels(picture.get()) + y * gdk_pixbuf_get_rowstride(picture.get());
        for (int x = 0; x < mask.width; ++x, pixel += channels) {
            const bool transparent = channels == 4 && pixel[3] < 128;
            mask.pixels.push_back(transparent ? 255 : *std::max_element(pixel, pixel + 3));
        }
    }
    if (std::ranges::max(mask.pixels) == 0) {
        throw Error(file + ": the mask is all black, which leaves nothing to search");
    }
    return std::make_shared<Mask>(std::move(mask));
}

} // namespace

std::vector<GParamSpec*> detectProperties() {
    const StreamOptions usual;
    return {
        g_param_spec_string("model", "Model", "A model file; unset for the built-in cat model", nullptr, kSetAnyTime),
        g_param_spec_double("threshold", "Threshold", "The lowest probability at which a new cat is reported", 0, 1,
                            usual.search.threshold, kSetAnyTime),
        g_param_spec_double("min-radius", "Smallest head",
                            "In pixels, at least 4; 0 for 1/30 of the shorter side, kept from 12 to 24", 0,
                            kMaxImageSide, 0, kSetAnyTime),
        g_param_spec_double("max-radius", "Largest head", "In pixels; 0 for a head that fills the frame", 0,
                            kMaxImageSide, 0, kSetAnyTime),
        g_param_spec_int("threads", "Threads", "The most threads to search with; 0 for every core", 0, G_MAXINT, 0,
                         kSetAnyTime),
        g_param_spec_int("interval", "Interval", "Analyse one frame in this many, and carry the poses over the rest", 1,
                         G_MAXINT, usual.interval, kSetAnyTime),
        g_param_spec_boolean("track", "Track", "Follow cats, with ids, smoothed poses, and enter and leave events",
                             static_cast<gboolean>(usual.track), kSetAnyTime),
        g_param_spec_double(
            "leave-after", "Leave after",
            "Seconds unseen before a cat leaves; 0 for 3, or 10 if it vanished away from the frame's edge", 0,
            G_MAXDOUBLE, usual.leaveAfter, kSetAnyTime),
        g_param_spec_boolean("motion-gate", "Motion gate", "Search only what has changed, and everything now and then",
                             static_cast<gboolean>(usual.motionGate), kSetAnyTime),
        g_param_spec_string("region", "Region", "Where cats may be, as x,y,width,height in pixels", nullptr,
                            kSetAnyTime),
        g_param_spec_string("mask", "Mask",
                            "A PNG or PGM file, stretched over the frame; cats on its black parts are left out",
                            nullptr, kSetAnyTime),
        g_param_spec_string("zones", "Zones",
                            "Named polygons, as counter=x,y,x,y,x,y;door=... in fractions of the upright frame",
                            nullptr, kSetAnyTime),
        g_param_spec_enum("orientation", "Orientation",
                          "The turn that makes the picture upright; auto follows the stream's tag",
                          GST_TYPE_VIDEO_ORIENTATION_METHOD, GST_VIDEO_ORIENTATION_AUTO, kSetAnyTime),
        g_param_spec_boolean("post-messages", "Post messages",
                             "Post a message named fctf for each frame with cats or events", TRUE, kSetAnyTime),
        g_param_spec_string("source", "Source", "A name for this stream in its reports", nullptr, kSetAnyTime),
    };
}

DetectSettings::DetectSettings(Settings settings, const DetectSettings* earlier)
    : values(std::move(settings)),
      model(earlier != nullptr && !values.setSince(earlier->values, "model") ? earlier->model
                                                                             : modelIn(values.text("model"))),
      options{.search = {.threshold = values.value("threshold", g_value_get_double),
                         .minRadius = values.value("min-radius", g_value_get_double),
                         .maxRadius = values.value("max-radius", g_value_get_double),
                         .threads = values.value("threads", g_value_get_int)},
              .track = values.flag("track"),
              .motionGate = values.flag("motion-gate"),
              .interval = values.value("interval", g_value_get_int),
              .region =
                  values.text("region").empty() ? std::nullopt : std::optional(parseRegion(values.text("region"))),
              .mask = earlier != nullptr && !values.setSince(earlier->values, "mask") ? earlier->options.mask
                                                                                      : maskIn(values.text("mask")),
              .source = values.text("source"),
              .leaveAfter = values.value("leave-after", g_value_get_double),
              .zones = parseZones(values.text("zones"))} {
    if (values.value("orientation", g_value_get_enum) == GST_VIDEO_ORIENTATION_CUSTOM) {
        throw Error("orientation cannot be custom; give auto or one of the eight turns");
    }
}

} // namespace fctf::gst
