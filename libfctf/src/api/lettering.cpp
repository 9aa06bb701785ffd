#include "lettering.h"

#include <map>
#include <mutex>

#include <pango/pangocairo.h>

#include <fctf/error.h>

namespace fctf {
namespace {

constexpr int kMaxEms = 30;
constexpr std::size_t kMaxKeptBytes = 2 << 20;

/// Pango's objects serve one thread at a time, and a set for each thread would load the fonts again for each.
class Typesetter {
public:
    Typesetter() {
        PangoFontMap* fonts = pango_cairo_font_map_new();
        PangoContext* context = pango_font_map_create_context(fonts);
        // The desktop's settings are for its screen, not for video.
        cairo_font_options_t* options = cairo_font_options_create();
        cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
        cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
        pango_cairo_context_set_font_options(context, options);
        cairo_font_options_destroy(options);
        layout_ = pango_layout_new(context);
        g_object_unref(context);
        g_object_unref(fonts);
        pango_layout_set_single_paragraph_mode(layout_, TRUE);
        pango_layout_set_ellipsize(layout_, PANGO_ELLIPSIZE_END);
    }

    std::shared_ptr<const Coverage> letter(const std::string& text, int size) {
        const std::scoped_lock lock(mutex_);
        if (const auto found = kept_.find({text, size}); found != kept_.end()) {
            return found->second;
        }
        const std::shared_ptr<const Coverage> lettering = render(text, size);
        if (keptBytes_ > kMaxKeptBytes) {
            kept_.clear();
            keptBytes_ = 0;
        }
        keptBytes_ += text.size() + lettering->pixels.size();
        return kept_[{text, size}] = lettering;
    }

private:
    std::shared_ptr<const Coverage> render(const std::string& text, int size) {
        g_autoptr(PangoFontDescription) font = pango_font_description_from_string("Sans Bold");
        pango_font_description_set_absolute_size(font, size * PANGO_SCALE);
        g_autofree char* valid = g_utf8_make_valid(text.data(), std::ssize(text));
        pango_layout_set_font_description(layout_, font);
        pango_layout_set_width(layout_, kMaxEms * size * PANGO_SCALE);
        pango_layout_set_text(layout_, valid, -1);
        PangoRectangle line;
        pango_layout_get_pixel_extents(layout_, nullptr, &line);
        return std::make_shared<Coverage>(line.width, line.height, [&](cairo_t* cairo) {
            const auto margin = [](int side) { return (Coverage::sideFor(side) - side) / 2; };
            cairo_move_to(cairo, margin(line.width) - line.x, margin(line.height) - line.y);
            pango_cairo_show_layout(cairo, layout_);
        });
    }

    std::mutex mutex_;
    PangoLayout* layout_ = nullptr;
    std::map<std::pair<std::string, int>, std::shared_ptr<const Coverage>> kept_;
    std::size_t keptBytes_ = 0;
};

} // namespace

Coverage::Coverage(int leastWidth, int leastHeight, const std::function<void(cairo_t*)>& trace)
    : width(sideFor(leastWidth)), height(sideFor(leastHeight)), pixels(static_cast<std::size_t>(width) * height) {
    cairo_surface_t* surface =
        cairo_image_surface_create_for_data(pixels.data(), CAIRO_FORMAT_A8, width, height, width);
    const std::unique_ptr<cairo_t, decltype(&cairo_destroy)> cairo(cairo_create(surface), cairo_destroy);
    cairo_surface_destroy(surface);
    trace(cairo.get());
    if (const cairo_status_t status = cairo_status(cairo.get()); status != CAIRO_STATUS_SUCCESS) {
        throw Error(std::string("cannot draw: ") + cairo_status_to_string(status));
    }
}

std::shared_ptr<const Coverage> letteringOf(const std::string& text, int size) {
    // Never destroyed, as a pipeline may still be drawing when the program exits.
    static auto* const kTypesetter = new Typesetter;
    return kTypesetter->letter(text, size);
}

} // namespace fctf
