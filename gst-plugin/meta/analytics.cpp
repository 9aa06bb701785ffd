#include "meta/analytics.h"

#ifdef FCTF_HAVE_ANALYTICS

#include <cmath>

#include <gst/analytics/analytics.h>

namespace fctf::gst {

void AnalyticsWriter::attach(GstBuffer* buffer, const FrameReport& report) {
    // Ids only grow, so the oldest entries are those of cats that are long gone.
    constexpr std::size_t kRemembered = 1024;
    while (firstSeen_.size() > kRemembered) {
        firstSeen_.erase(firstSeen_.begin());
    }
    for (const Cat& cat : report.cats) {
        GstAnalyticsRelationMeta* relations = gst_buffer_get_analytics_relation_meta(buffer);
        if (relations == nullptr) {
            relations = gst_buffer_add_analytics_relation_meta(buffer);
        }
        const auto whole = [](double pixels) { return static_cast<gint>(std::lround(pixels)); };
        const auto& [centre, down] = cat.head;
        const double across = down * report.headAspect;
        GstAnalyticsODMtd detection;
        gst_analytics_relation_meta_add_od_mtd(relations, g_quark_from_static_string("cat"), whole(centre.x - across),
                                               whole(centre.y - down), whole(2 * across), whole(2 * down),
                                               static_cast<gfloat>(cat.score), &detection);
        if (cat.id > 0) {
            const GstClockTime now = GST_BUFFER_PTS(buffer);
            GstAnalyticsTrackingMtd track;
            gst_analytics_relation_meta_add_tracking_mtd(relations, cat.id,
                                                         firstSeen_.try_emplace(cat.id, now).first->second, &track);
            gst_analytics_tracking_mtd_update_last_seen(&track, now);
            gst_analytics_relation_meta_set_relation(relations, GST_ANALYTICS_REL_TYPE_RELATE_TO, detection.id,
                                                     track.id);
        }
    }
}

} // namespace fctf::gst

#else

void fctf::gst::AnalyticsWriter::attach(GstBuffer* /*buffer*/, const FrameReport& /*report*/) {}

#endif
