#include "pixels.h"

#include <gst/video/video.h>
#include <opencv2/imgproc.hpp>

#include <fctf/draw.h>
#include <fctf/opencv.h>

namespace fctf::video {
namespace {

class Mapped {
public:
    Mapped(GstVideoInfo info, GstBuffer* buffer, GstMapFlags access) {
        if (gst_video_frame_map(&frame, &info, buffer, access) == FALSE) {
            throw Error("a frame cannot be read");
        }
    }
    Mapped(const Mapped&) = delete;
    Mapped& operator=(const Mapped&) = delete;
    ~Mapped() { gst_video_frame_unmap(&frame); }

    GstVideoFrame frame{};
};

GstVideoInfo infoOf(const Frame& frame) {
    GstVideoInfo info;
    if (gst_video_info_from_caps(&info, frame.caps.get()) == FALSE) {
        throw Error("a frame has no known format");
    }
    return info;
}

cv::Mat bgrOf(const Frame& frame, const GstVideoInfo& info) {
    GstVideoInfo wanted;
    gst_video_info_set_interlaced_format(&wanted, GST_VIDEO_FORMAT_BGRx, info.interlace_mode, info.width, info.height);
    wanted.fps_n = info.fps_n;
    wanted.fps_d = info.fps_d;
    const auto pixels = adopt(gst_buffer_new_allocate(nullptr, wanted.size, nullptr));
    const Mapped from(info, frame.buffer.get(), GST_MAP_READ);
    Mapped to(wanted, pixels.get(), GST_MAP_WRITE);
    GstVideoConverter* converter = gst_video_converter_new(&info, &wanted, nullptr);
    gst_video_converter_frame(converter, &from.frame, &to.frame);
    gst_video_converter_free(converter);
    cv::Mat picture;
    cv::cvtColor(cv::Mat(info.height, info.width, CV_8UC4, to.frame.data[0]), picture, cv::COLOR_BGRA2BGR);
    return picture;
}

/// How to make a picture upright: first the exchange of rows and columns, then the mirrors.
struct Turn {
    explicit Turn(Orientation turn) {
        using enum Orientation;
        transposes = turn == Clockwise || turn == Anticlockwise || turn == Transpose || turn == Transverse;
        mirrors = turn == Clockwise || turn == HalfTurn || turn == Mirror || turn == Transverse;
        flips = turn == Anticlockwise || turn == HalfTurn || turn == Flip || turn == Transverse;
    }

    bool transposes = false;
    bool mirrors = false;
    bool flips = false;
};

} // namespace

FrameReport process(Stream& stream, const Frame& frame, double step) {
    const GstVideoInfo info = infoOf(frame);
    const Mapped mapped(info, frame.buffer.get(), GST_MAP_READ);
    ImageView luma{.width = info.width,
                   .height = info.height,
                   .limitedRange = info.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235};
    luma.components[0] = {.data = GST_VIDEO_FRAME_COMP_DATA(&mapped.frame, 0),
                          .rowStride = GST_VIDEO_FRAME_COMP_STRIDE(&mapped.frame, 0),
                          .sampleStride = GST_VIDEO_FRAME_COMP_PSTRIDE(&mapped.frame, 0)};
    return stream.process({.image = luma,
                           .pts = frame.time,
                           .duration = std::max(step, frame.duration),
                           .orientation = frame.orientation,
                           .pixelAspect = static_cast<double>(info.par_n) / info.par_d,
                           .interlaced = GST_VIDEO_FRAME_IS_INTERLACED(&mapped.frame)});
}

cv::Mat pictureOf(const Frame& frame, const FrameReport& drawn) {
    const GstVideoInfo info = infoOf(frame);
    cv::Mat picture = bgrOf(frame, info);
    draw(drawn, canvasOf(picture), {.boxes = true});
    if (info.par_n != info.par_d) {
        const double aspect = std::clamp(static_cast<double>(info.par_n) / info.par_d, 1.0 / 8, 8.0);
        cv::resize(picture, picture, {}, std::max(aspect, 1.0), std::max(1 / aspect, 1.0));
    }
    const Turn turn(frame.orientation);
    if (turn.transposes) {
        picture = picture.t();
    }
    if (turn.mirrors || turn.flips) {
        cv::flip(picture, picture, turn.mirrors && turn.flips ? -1 : static_cast<int>(turn.mirrors));
    }
    return picture;
}

Box uprightShareOf(const Box& box, const FrameReport& report) {
    const Turn turn(report.orientation);
    Box share{box.left / report.width, box.top / report.height, box.right / report.width, box.bottom / report.height};
    share = turn.transposes ? Box{share.top, share.left, share.bottom, share.right} : share;
    share = turn.mirrors ? Box{1 - share.right, share.top, 1 - share.left, share.bottom} : share;
    return turn.flips ? Box{share.left, 1 - share.bottom, share.right, 1 - share.top} : share;
}

Frame detached(Frame frame) {
    frame.buffer = adopt(gst_buffer_copy_deep(frame.buffer.get()));
    return frame;
}

cv::Mat fitted(const cv::Mat& picture, cv::Size most) {
    const double scale = std::min({1.0, 1.0 * most.width / picture.cols, 1.0 * most.height / picture.rows});
    cv::Mat smaller;
    cv::resize(picture, smaller,
               {std::max(cvRound(scale * picture.cols), 1), std::max(cvRound(scale * picture.rows), 1)}, 0, 0,
               cv::INTER_AREA);
    return smaller;
}

} // namespace fctf::video
