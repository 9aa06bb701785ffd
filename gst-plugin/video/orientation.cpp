#include "video/orientation.h"

namespace fctf::gst {

static_assert(static_cast<int>(Orientation::Clockwise) == GST_VIDEO_ORIENTATION_90R &&
                  static_cast<int>(Orientation::Transverse) == GST_VIDEO_ORIENTATION_UR_LL,
              "the two enumerations are in the same order");

void OrientationTag::onEvent(GstEvent* event) {
    if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START) {
        tagged_ = GST_VIDEO_ORIENTATION_IDENTITY;
    } else if (GST_EVENT_TYPE(event) == GST_EVENT_TAG) {
        GstTagList* tags = nullptr;
        gst_event_parse_tag(event, &tags);
        gst_video_orientation_from_tag(tags, &tagged_);
    }
}

Orientation OrientationTag::orientation(int chosen) const {
    return static_cast<Orientation>(chosen <= GST_VIDEO_ORIENTATION_UR_LL ? chosen : tagged_);
}

} // namespace fctf::gst
