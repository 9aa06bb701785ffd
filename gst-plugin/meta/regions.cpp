#include "meta/regions.h"

#include <algorithm>
#include <cmath>

#include <gst/video/video.h>

namespace fctf::gst {
namespace {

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

} // namespace

void attachRegions(GstBuffer* buffer, const FrameReport& report) {
    int id = firstFreeId(buffer);
    for (const Cat& cat : report.cats) {
        const Box box = boxAround(cat, report.headAspect);
        const auto column = [&](double x) { return static_cast<guint>(std::clamp<double>(x, 0, report.width)); };
        const auto row = [&](double y) { return static_cast<guint>(std::clamp<double>(y, 0, report.height)); };
        GstVideoRegionOfInterestMeta* region = gst_buffer_add_video_region_of_interest_meta(
            buffer, "cat", column(box.left), row(box.top), column(std::ceil(box.right)) - column(box.left),
            row(std::ceil(box.bottom)) - row(box.top));
        region->id = id++;
        gst_video_region_of_interest_meta_add_param(
            region, gst_structure_new("detection", "confidence", G_TYPE_DOUBLE, cat.score, nullptr));
    }
}

} // namespace fctf::gst
