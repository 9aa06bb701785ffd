// fctfoverlay draws the poses that fctfdetect attached.
//
//   gst-launch-1.0 v4l2src ! videoconvert ! fctfdetect ! fctfoverlay ! videoconvert ! autovideosink

#include <utility>

#include <fctf/draw.h>

#include "element.h"
#include "pose_meta.h"
#include "video.h"

namespace fctf::gst {
namespace {

std::string withCompositionFeature(std::string caps) {
    return caps.insert(caps.find(','), "(" GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY
                                       ", " GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION ")");
}

// Switches a negotiated source pad to overlay-composition meta, if downstream both accepts it in the caps and
// asks for it. A sink that takes any caps does not draw it, and a scaler would misplace it.
bool negotiateComposition(GstPad* source) {
    const Owned<GstCaps> plain(gst_pad_get_current_caps(source));
    if (!plain) {
        return false;
    }
    const Owned<GstCaps> featured(gst_caps_copy(plain.get()));
    gst_caps_set_features(featured.get(), 0,
                          gst_caps_features_new(GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY,
                                                GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION, nullptr));
    const Owned<GstCaps> common(gst_pad_peer_query_caps(source, featured.get()));
    const Owned<GstQuery> query(gst_query_new_allocation(plain.get(), FALSE));
    return gst_caps_is_empty(common.get()) == FALSE && gst_pad_peer_query(source, query.get()) != FALSE &&
           gst_query_find_allocation_meta(query.get(), GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, nullptr) != FALSE &&
           gst_pad_set_caps(source, featured.get()) != FALSE;
}

// Painting on transparent black gives premultiplied alpha.
GstVideoOverlayRectangle* rectangleOf(const Drawing& drawing, const Box& extent) {
    const auto width = static_cast<guint>(extent.right - extent.left);
    const auto height = static_cast<guint>(extent.bottom - extent.top);
    GstVideoInfo info;
    gst_video_info_set_format(&info, GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, width, height);
    GstBuffer* pixels = gst_buffer_new_wrapped(g_malloc0(info.size), info.size);
    gst_buffer_add_video_meta(pixels, GST_VIDEO_FRAME_FLAG_NONE, info.finfo->format, width, height);
    drawing.paint(MappedFrame(info, pixels, GST_MAP_READWRITE).canvas(), {extent.left, extent.top});
    GstVideoOverlayRectangle* rectangle =
        gst_video_overlay_rectangle_new_raw(pixels, static_cast<gint>(extent.left), static_cast<gint>(extent.top),
                                            width, height, GST_VIDEO_OVERLAY_FORMAT_FLAG_PREMULTIPLIED_ALPHA);
    gst_buffer_unref(pixels);
    return rectangle;
}

// Adds one small rectangle a drawing to the buffer's composition, or to a new one.
void attachComposition(GstBuffer* buffer, std::span<const Drawing> drawings) {
    GstVideoOverlayCompositionMeta* earlier = gst_buffer_get_video_overlay_composition_meta(buffer);
    GstVideoOverlayComposition* composition = earlier != nullptr ? gst_video_overlay_composition_copy(earlier->overlay)
                                                                 : gst_video_overlay_composition_new(nullptr);
    for (const Drawing& drawing : drawings) {
        if (const Box extent = drawing.extent(); extent.left < extent.right && extent.top < extent.bottom) {
            GstVideoOverlayRectangle* rectangle = rectangleOf(drawing, extent);
            gst_video_overlay_composition_add_rectangle(composition, rectangle);
            gst_video_overlay_rectangle_unref(rectangle);
        }
    }
    if (earlier != nullptr) {
        gst_buffer_remove_video_overlay_composition_meta(buffer, earlier);
    }
    gst_buffer_add_video_overlay_composition_meta(buffer, composition);
    gst_video_overlay_composition_unref(composition);
}

/// Copies frames into a GstBufferPool. Mapping shared pixels would copy them too, but into new memory each time.
class PooledCopies {
public:
    /// Null if the pool fails.
    GstBuffer* copyOf(GstBuffer* buffer) {
        const gsize size = gst_buffer_get_size(buffer);
        if (std::exchange(size_, size) != size) {
            pool_.reset(gst_buffer_pool_new());
            GstStructure* config = gst_buffer_pool_get_config(pool_.get());
            gst_buffer_pool_config_set_params(config, nullptr, static_cast<guint>(size), 0, 0);
            gst_buffer_pool_set_config(pool_.get(), config);
            gst_buffer_pool_set_active(pool_.get(), TRUE);
        }
        GstBuffer* copy = nullptr;
        GstMapInfo map;
        if (gst_buffer_pool_acquire_buffer(pool_.get(), &copy, nullptr) != GST_FLOW_OK ||
            gst_buffer_map(copy, &map, GST_MAP_WRITE) == FALSE) {
            gst_clear_buffer(&copy);
            return nullptr;
        }
        gst_buffer_extract(buffer, 0, map.data, size);
        gst_buffer_unmap(copy, &map);
        gst_buffer_copy_into(copy, buffer, GST_BUFFER_COPY_METADATA, 0, -1);
        // That leaves out the metas that describe memory.
        if (GstVideoMeta* layout = gst_buffer_get_video_meta(buffer)) {
            gst_buffer_add_video_meta_full(copy, layout->flags, layout->format, layout->width, layout->height,
                                           layout->n_planes, layout->offset, layout->stride);
        }
        return copy;
    }

private:
    /// A pool frees its buffers when its last user, which may be one of them, lets go.
    Owned<GstBufferPool> pool_;
    gsize size_ = 0;
};

class Overlay : public Element {
public:
    using Element::Element;

    void setCaps(GstCaps* caps) override {
        info_ = videoInfoOf(caps);
        negotiated_ = false;
    }

    void onAllocation(GstQuery* query) override { refuseCropMeta(query); }

    // Pixels that a decoder or another branch still uses must not be drawn on.
    GstBuffer* substituteFor(GstBuffer* buffer) override {
        if (!std::exchange(negotiated_, true)) {
            attaches_ = negotiateComposition(base_->srcpad);
            GST_CAT_DEBUG_OBJECT(category(), base_, "%s", attaches_ ? "attaching compositions" : "drawing on frames");
        }
        const std::optional<FrameReport> report = poseMetaOf(buffer);
        drawings_ = report ? drawingsOf(*report, style()) : std::vector<Drawing>();
        const bool draws = !attaches_ && !drawings_.empty();
        const bool shared = !gst_buffer_is_writable(buffer) || gst_buffer_is_all_memory_writable(buffer) == FALSE;
        return draws && shared && gst_buffer_n_memory(buffer) > 0 &&
                       gst_memory_is_type(gst_buffer_peek_memory(buffer, 0), GST_ALLOCATOR_SYSMEM) != FALSE
                   ? copies_.copyOf(buffer)
                   : nullptr;
    }

    void process(GstBuffer* buffer) override {
        if (drawings_.empty()) {
            return;
        }
        if (attaches_) {
            attachComposition(buffer, drawings_);
            return;
        }
        const MappedFrame frame(info_, buffer, GST_MAP_READWRITE);
        for (const Drawing& drawing : drawings_) {
            drawing.paint(frame.canvas());
        }
    }

private:
    [[nodiscard]] Style style() const {
        const Settings settings = properties_.now();
        Style style{.lineWidth = settings.value("line-width", g_value_get_double),
                    .labels = settings.flag("draw-labels"),
                    .boxes = settings.flag("draw-boxes"),
                    .zones = settings.flag("draw-zones"),
                    .leftOut = settings.flag("draw-mask")};
        if (const guint argb = settings.value("color", g_value_get_uint); argb != 0) {
            const auto byte = [&](int shift) { return static_cast<std::uint8_t>(argb >> shift); };
            // Nobody wants an invisible overlay, so 0xRRGGBB is opaque.
            style.colour = Colour{byte(16), byte(8), byte(0), byte(24) == 0 ? Colour().alpha : byte(24)};
        }
        if (GST_VIDEO_INFO_IS_YUV(&info_) && info_.colorimetry.matrix > GST_VIDEO_COLOR_MATRIX_RGB) {
            gst_video_color_matrix_get_Kr_Kb(info_.colorimetry.matrix, &style.lumaRed, &style.lumaBlue);
        }
        return style;
    }

    GstVideoInfo info_{};
    PooledCopies copies_;
    /// For the buffer at hand.
    std::vector<Drawing> drawings_;
    bool negotiated_ = false;
    bool attaches_ = false;
};

} // namespace

const ElementClass& overlayClass() {
    static const auto* const kClass = new ElementClass{
        .name = "fctfoverlay",
        .typeName = "GstFctfOverlay",
        .longName = "Cat pose overlay",
        .classification = "Filter/Editor/Video",
        .description = "Draws the cats that fctfdetect found, and its zones",
        .sinkCaps = supportedCaps(),
        .sourceCaps = supportedCaps() + "; " + withCompositionFeature(supportedCaps()),
        .properties = {g_param_spec_uint("color", "Colour", "As 0xRRGGBB or 0xAARRGGBB; 0 for a colour a cat", 0,
                                         G_MAXUINT32, 0, kSetAnyTime),
                       g_param_spec_double("line-width", "Line width", "In pixels; 0 to follow the frame's size", 0,
                                           256, 0, kSetAnyTime),
                       g_param_spec_boolean("draw-labels", "Draw labels", "Write names, ids and scores", TRUE,
                                            kSetAnyTime),
                       g_param_spec_boolean("draw-boxes", "Draw boxes", "Draw the box around each cat's body", FALSE,
                                            kSetAnyTime),
                       g_param_spec_boolean("draw-zones", "Draw zones", "Outline fctfdetect's zones", TRUE,
                                            kSetAnyTime),
                       g_param_spec_boolean("draw-mask", "Draw mask",
                                            "Shade what fctfdetect's region and mask leave out", FALSE, kSetAnyTime)},
        .start = startElement<Overlay>,
    };
    return *kClass;
}

} // namespace fctf::gst
