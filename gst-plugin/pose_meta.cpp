// The pose meta, and how it follows the pixels through scalers, crops, flips and mixers.

#include "pose_meta.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <gst/video/video.h>

#include <fctf/gstmeta.h>

#include "element.h"
#include "report_structure.h"
#include "standard_metas.h"

namespace fctf::gst {
namespace {

/// x' = xx * x + xy * y + shift.x, and likewise for y. It may scale, mirror and turn by quarters.
struct Move {
    double xx = 1;
    double xy = 0;
    double yx = 0;
    double yy = 1;
    Point shift{};

    Point operator()(const Point& point) const {
        return {xx * point.x + xy * point.y + shift.x, yx * point.x + yy * point.y + shift.y};
    }

    Box operator()(const Box& box) const {
        const Point a = (*this)(Point{box.left, box.top});
        const Point b = (*this)(Point{box.right, box.bottom});
        return {std::min(a.x, b.x), std::min(a.y, b.y), std::max(a.x, b.x), std::max(a.y, b.y)};
    }
};

Box boxOf(const GstVideoRectangle& part) {
    return {static_cast<double>(part.x), static_cast<double>(part.y), static_cast<double>(part.x) + part.w,
            static_cast<double>(part.y) + part.h};
}

Box clipped(const Box& box, const Box& to) {
    return {std::max(box.left, to.left), std::max(box.top, to.top), std::min(box.right, to.right),
            std::min(box.bottom, to.bottom)};
}

// If less than the whole frame is kept, leaves out the cats that are cut off and trims the bodies of the rest.
void keepOnly(const Box& kept, FrameReport& report) {
    const Box frame = boxOf({0, 0, report.width, report.height});
    if (clipped(frame, kept) == frame) {
        return;
    }
    std::erase_if(report.cats, [&](const Cat& cat) {
        const auto [x, y] = anchorOf(cat);
        return x < kept.left || y < kept.top || x > kept.right || y > kept.bottom;
    });
    for (Cat& cat : report.cats) {
        cat.body = clipped(cat.body, kept);
    }
    for (Box& box : report.leftOut) {
        box = clipped(box, kept);
    }
    std::erase_if(report.leftOut, [](const Box& box) { return box.left >= box.right || box.top >= box.bottom; });
}

void apply(const Move& move, int width, int height, FrameReport& report) {
    const double across = std::hypot(move.xx * report.headAspect, move.xy);
    const double down = std::hypot(move.yx * report.headAspect, move.yy);
    const bool turns = !(move.xx > 0 && move.yy > 0);
    for (Cat& cat : report.cats) {
        cat.head = {move(cat.head.centre), cat.head.radius * down};
        cat.belly = move(cat.belly);
        cat.body = move(cat.body);
        if (cat.tilt && turns) {
            // The tilt is that of square pixels, so scaling does not change it.
            const Point up = crownward(*cat.tilt);
            const Point moved = Move{move.xx, move.xy, move.yx, move.yy}(Point{up.x * report.headAspect, up.y});
            cat.tilt = tiltOf({moved.x / across, moved.y / down});
        }
    }
    for (Zone& zone : report.zones) {
        std::ranges::transform(zone.corners, zone.corners.begin(), move);
    }
    std::ranges::transform(report.leftOut, report.leftOut.begin(), move);
    report.headAspect = across / down;
    // Whoever turns the frame does so to make it upright.
    report.orientation = turns ? Orientation::Upright : report.orientation;
    report.width = width;
    report.height = height;
}

// A scale transform does not say who asks for it, but its GstVideoInfo is a member of that element. One that is not
// in our pipelines is taken for a videoscale with its defaults.
bool addsBorders(const GstVideoInfo* member) {
    const auto isNotOwner = [](gconstpointer item, gconstpointer address) -> gint {
        gpointer element = g_value_get_object(static_cast<const GValue*>(item));
        GTypeQuery type;
        g_type_query(G_OBJECT_TYPE(element), &type);
        return GPOINTER_TO_SIZE(address) - GPOINTER_TO_SIZE(element) < type.instance_size ? 0 : 1;
    };
    gboolean adds = TRUE;
    for (const Owned<GstElement>& pipeline : runningPipelines()) {
        if (!GST_IS_BIN(pipeline.get())) {
            continue;
        }
        g_autoptr(GstIterator) elements = gst_bin_iterate_recurse(GST_BIN(pipeline.get()));
        g_auto(GValue) found = G_VALUE_INIT;
        if (gst_iterator_find_custom(elements, isNotOwner, &found, const_cast<GstVideoInfo*>(member)) != FALSE) {
            gpointer scaler = g_value_get_object(&found);
            adds = FALSE;
            if (g_object_class_find_property(G_OBJECT_GET_CLASS(scaler), "add-borders") != nullptr) {
                g_object_get(scaler, "add-borders", &adds, nullptr);
            }
        }
    }
    return adds != FALSE;
}

// Where in its output a scaler puts the picture.
GstVideoRectangle placeIn(const GstVideoMetaTransform& scale) {
    const GstVideoInfo& in = *scale.in_info;
    const GstVideoInfo& out = *scale.out_info;
    // The picture's shape in the output's pixels.
    const guint64 wide = static_cast<guint64>(in.width) * in.par_n * out.par_d;
    const guint64 high = static_cast<guint64>(in.height) * in.par_d * out.par_n;
    const auto height =
        static_cast<int>(std::clamp<guint64>(gst_util_uint64_scale(out.width, high, wide), 1, out.height));
    const auto width =
        static_cast<int>(std::clamp<guint64>(gst_util_uint64_scale(out.height, wide, high), 1, out.width));
    if ((width == out.width && height == out.height) || !addsBorders(&in)) {
        return {0, 0, out.width, out.height};
    }
    return {(out.width - width) / 2, (out.height - height) / 2, width, height};
}

// GStreamer has just stretched the cats' regions of interest over the borders.
void confineRegions(GstBuffer* buffer, const GstVideoRectangle& place, const GstVideoInfo& frame) {
    gpointer state = nullptr;
    while (GstMeta* meta =
               gst_buffer_iterate_meta_filtered(buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
        auto* region = reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta);
        if (region->roi_type == g_quark_from_static_string(kCatType)) {
            region->x = place.x + region->x * place.w / frame.width;
            region->y = place.y + region->y * place.h / frame.height;
            region->w = region->w * place.w / frame.width;
            region->h = region->h * place.h / frame.height;
        }
    }
}

void applyScale(const GstVideoMetaTransform& scale, GstBuffer* target, FrameReport& report) {
    const GstVideoRectangle place = placeIn(scale);
    const Move move{.xx = static_cast<double>(place.w) / scale.in_info->width,
                    .yy = static_cast<double>(place.h) / scale.in_info->height,
                    .shift = {static_cast<double>(place.x), static_cast<double>(place.y)}};
    apply(move, scale.out_info->width, scale.out_info->height, report);
    confineRegions(target, place, *scale.out_info);
}

#if GST_CHECK_VERSION(1, 28, 0)
// The matrix maps one rectangle to the other, each from its own corner.
void applyMatrix(const GstVideoMetaTransformMatrix& transform, FrameReport& report) {
    const auto& m = transform.matrix;
    const GstVideoRectangle& in = transform.in_rectangle;
    const GstVideoRectangle& out = transform.out_rectangle;
    const auto shiftOf = [&](int axis, int corner) {
        const double fromX = m[axis][0];
        const double fromY = m[axis][1];
        // It maps the numbers of pixels, and a mirror takes a pixel's near edge to its far one.
        return corner + double{m[axis][2]} - fromX * in.x - fromY * in.y - std::min(fromX + fromY, 0.0);
    };
    const Point shift{shiftOf(0, out.x), shiftOf(1, out.y)};
    keepOnly(boxOf(in), report);
    apply({m[0][0], m[0][1], m[1][0], m[1][1], shift}, transform.out_info->width, transform.out_info->height, report);
    // A mixer may put a part of an input beyond its own edge.
    const Box frame = boxOf({0, 0, report.width, report.height});
    if (clipped(boxOf(out), frame) != boxOf(out)) {
        keepOnly(clipped(boxOf(out), frame), report);
    }
}

// A mixer transforms each input's meta onto one buffer.
FrameReport merged(FrameReport earlier, const FrameReport& later) {
    earlier.headAspect = earlier.cats.empty() ? later.headAspect : earlier.headAspect;
    earlier.fresh = earlier.fresh || later.fresh;
    earlier.source = earlier.source == later.source ? earlier.source : "";
    earlier.cats.insert(earlier.cats.end(), later.cats.begin(), later.cats.end());
    earlier.events.insert(earlier.events.end(), later.events.begin(), later.events.end());
    earlier.zones.insert(earlier.zones.end(), later.zones.begin(), later.zones.end());
    earlier.leftOut.insert(earlier.leftOut.end(), later.leftOut.begin(), later.leftOut.end());
    return earlier;
}
#endif

GstStructure* newMetaOn(GstBuffer* buffer) {
    if (GstCustomMeta* earlier = gst_buffer_get_custom_meta(buffer, FCTF_GST_META_NAME)) {
        gst_buffer_remove_meta(buffer, &earlier->meta);
    }
    return gst_custom_meta_get_structure(gst_buffer_add_custom_meta(buffer, FCTF_GST_META_NAME));
}

// videoconvert asks for the scale transform even when the size stays the same.
gboolean transform(GstBuffer* target, GstCustomMeta* meta, GstBuffer* source, GQuark type, gpointer data,
                   gpointer /*user*/) noexcept {
    if (GST_META_TRANSFORM_IS_COPY(type)) {
        const GstStructure* fields = gst_custom_meta_get_structure(meta);
        GstStructure* copy = newMetaOn(target);
        for (int i = 0; i < gst_structure_n_fields(fields); ++i) {
            const char* name = gst_structure_nth_field_name(fields, i);
            gst_structure_set_value(copy, name, gst_structure_get_value(fields, name));
        }
        return TRUE;
    }
    FrameReport report = poseMetaOf(source).value_or(FrameReport());
    if (GST_VIDEO_META_TRANSFORM_IS_SCALE(type)) {
        applyScale(*static_cast<const GstVideoMetaTransform*>(data), target, report);
#if GST_CHECK_VERSION(1, 28, 0)
    } else if (GST_VIDEO_META_TRANSFORM_IS_MATRIX(type)) {
        applyMatrix(*static_cast<const GstVideoMetaTransformMatrix*>(data), report);
        if (const std::optional<FrameReport> earlier = poseMetaOf(target); earlier && target != source) {
            report = merged(*earlier, report);
        }
#endif
    } else {
        return FALSE;
    }
    attachPoseMeta(target, report);
    return TRUE;
}

} // namespace

void registerPoseMeta() {
    // With these tags an element that moves pixels drops the meta, unless it can move the poses too.
    std::array<const gchar*, 4> tags{GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
                                     GST_META_TAG_VIDEO_ORIENTATION_STR, nullptr};
    gst_meta_register_custom(FCTF_GST_META_NAME, tags.data(), transform, nullptr, nullptr);
}

void attachPoseMeta(GstBuffer* buffer, const FrameReport& report) {
    GstStructure* fields = newMetaOn(buffer);
    writeReport(report, fields);
    writeAreas(report, fields);
    if (const GstVideoCropMeta* crop = gst_buffer_get_video_crop_meta(buffer)) {
        gst_structure_set(fields, "crop-x", G_TYPE_DOUBLE, static_cast<double>(crop->x), "crop-y", G_TYPE_DOUBLE,
                          static_cast<double>(crop->y), nullptr);
    }
}

std::optional<FrameReport> poseMetaOf(GstBuffer* buffer) {
    const GstStructure* fields = fctf_gst_buffer_report(buffer);
    if (fields == nullptr) {
        return std::nullopt;
    }
    FrameReport report = readReport(fields);
    // videocrop only adds or changes this meta if downstream takes it, and tells no other meta.
    if (const GstVideoCropMeta* crop = gst_buffer_get_video_crop_meta(buffer)) {
        const Point corner{crop->x - fctf_gst_number(fields, "crop-x", 0),
                           crop->y - fctf_gst_number(fields, "crop-y", 0)};
        return seenThrough({corner.x, corner.y, corner.x + crop->width, corner.y + crop->height},
                           static_cast<int>(crop->width), static_cast<int>(crop->height), std::move(report));
    }
    return report;
}

FrameReport seenThrough(const Box& window, int width, int height, FrameReport report) {
    const double across = width / (window.right - window.left);
    const double down = height / (window.bottom - window.top);
    keepOnly(window, report);
    apply({.xx = across, .yy = down, .shift = {-window.left * across, -window.top * down}}, width, height, report);
    return report;
}

} // namespace fctf::gst
