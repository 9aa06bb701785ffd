#include "standard_metas.h"

#include <algorithm>
#include <cmath>

#include <gst/video/video.h>
#ifdef FCTF_HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

namespace fctf::gst {
namespace {

// The whole pixels of the frame that the body touches.
GstVideoRectangle rectangleOf(const Cat& cat, const FrameReport& report) {
    const Box box = boxAround(cat, report.headAspect);
    const auto column = [&](double x) { return static_cast<int>(std::clamp<double>(x, 0, report.width)); };
    const auto row = [&](double y) { return static_cast<int>(std::clamp<double>(y, 0, report.height)); };
    return {column(box.left), row(box.top), column(std::ceil(box.right)) - column(box.left),
            row(std::ceil(box.bottom)) - row(box.top)};
}

// Other detectors may have been before us, and regions are looked up by id.
int firstFreeId(GstBuffer* buffer) {
    int id = 0;
    gpointer state = nullptr;
    while (GstMeta* meta =
               gst_buffer_iterate_meta_filtered(buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
        id = std::max(id, reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta)->id + 1);
    }
    return id;
}

#ifdef FCTF_HAVE_ANALYTICS
void attachDetection(GstBuffer* buffer, const Cat& cat, const GstVideoRectangle& body, GstClockTime firstSeen) {
    GstAnalyticsRelationMeta* relations = gst_buffer_get_analytics_relation_meta(buffer);
    if (relations == nullptr) {
        relations = gst_buffer_add_analytics_relation_meta(buffer);
    }
    GstAnalyticsODMtd detection;
    gst_analytics_relation_meta_add_od_mtd(relations, g_quark_from_static_string(kCatType), body.x, body.y, body.w,
                                           body.h, static_cast<gfloat>(cat.score), &detection);
    if (cat.id > 0) {
        GstAnalyticsTrackingMtd track;
        gst_analytics_relation_meta_add_tracking_mtd(relations, cat.id, firstSeen, &track);
        gst_analytics_tracking_mtd_update_last_seen(&track, GST_BUFFER_PTS(buffer));
        gst_analytics_relation_meta_set_relation(relations, GST_ANALYTICS_REL_TYPE_RELATE_TO, detection.id, track.id);
    }
}
#endif

} // namespace

void StandardMetas::attach(GstBuffer* buffer, const FrameReport& report) {
    // Ids only grow, so the oldest entries are those of cats that are long gone.
    constexpr std::size_t kRemembered = 1024;
    while (firstSeen_.size() > kRemembered) {
        firstSeen_.erase(firstSeen_.begin());
    }
    int id = firstFreeId(buffer);
    for (const Cat& cat : report.cats) {
        const GstVideoRectangle body = rectangleOf(cat, report);
        GstVideoRegionOfInterestMeta* region =
            gst_buffer_add_video_region_of_interest_meta(buffer, kCatType, body.x, body.y, body.w, body.h);
        region->id = id++;
        gst_video_region_of_interest_meta_add_param(
            region, gst_structure_new("detection", "confidence", G_TYPE_DOUBLE, cat.score, nullptr));
#ifdef FCTF_HAVE_ANALYTICS
        attachDetection(buffer, cat, body, firstSeen_.try_emplace(cat.id, GST_BUFFER_PTS(buffer)).first->second);
#endif
    }
}

} // namespace fctf::gst
