#include "writer.h"

#include <gst/app/gstappsrc.h>
#include <gst/video/video.h>
#include <opencv2/imgproc.hpp>
#include <unistd.h>

#include "files.h"

namespace fctf::video {
namespace {

using namespace std::chrono_literals;

constexpr guint64 kMostWaitingBytes = 32 << 20;
// The muxer holds the video back while it waits for sound.
constexpr double kLongestSilence = 5;

const GstStructure* fieldsOf(const Piece& piece) {
    return gst_caps_get_structure(piece.caps.get(), 0);
}

std::string videoChainFor(const Piece& video, Orientation orientation) {
    const std::string type = gst_structure_get_name(fieldsOf(video));
    // GStreamer 1.22's muxer cannot mark a video as turned, and crashes on some VP9.
    if (orientation == Orientation::Upright && (type == "video/x-h264" || type == "video/x-h265")) {
        return type == "video/x-h264" ? "h264parse" : "h265parse";
    }
    return "decodebin ! videoconvert ! videoflip video-direction=" + std::to_string(static_cast<int>(orientation)) +
           " ! videoconvertscale ! video/x-raw,format=I420,width=[2,32768,2],height=[2,32768,2] ! "
           "x264enc speed-preset=superfast tune=zerolatency pass=qual quantizer=23 bitrate=20000 key-int-max=60";
}

std::string soundChainFor(const Piece& sound) {
    if (gst_structure_has_name(fieldsOf(sound), "audio/x-raw") == FALSE) {
        return "aacparse";
    }
    // Channels without positions cannot be mixed down, so they get the usual ones.
    int channels = 0;
    guint64 positions = 0;
    gst_structure_get(fieldsOf(sound), "channels", G_TYPE_INT, &channels, "channel-mask", GST_TYPE_BITMASK, &positions,
                      nullptr);
    const std::string placing = "capssetter caps=\"audio/x-raw,channel-mask=(bitmask)" +
                                std::to_string((guint64{1} << std::min(channels, 63)) - 1) + "\" ! ";
    return (channels > 2 && positions == 0 ? placing : "") +
           "audioconvert ! audio/x-raw,channels=[1,2] ! audioresample ! avenc_aac";
}

std::string descriptionOf(const Piece& video, const Piece* sound, Orientation orientation) {
    // One thread feeds both tracks, so neither may wait for the other.
    const std::string toMuxer = " ! queue max-size-buffers=0 max-size-bytes=0 max-size-time=0 ! muxer. ";
    std::string text = "mp4mux name=muxer fragment-duration=1000 trak-timescale=90000 ! fdsink name=file sync=false "
                       "appsrc name=video format=time ! " +
                       videoChainFor(video, orientation) + toMuxer;
    if (sound != nullptr) {
        text += "appsrc name=sound format=time ! " + soundChainFor(*sound) + toMuxer;
    }
    return text;
}

// Files of one recorder may differ in their frame rate or level, which a track does not mind.
bool isSameFormat(const GstCaps* one, const GstCaps* other) {
    const GstStructure* a = gst_caps_get_structure(one, 0);
    const GstStructure* b = gst_caps_get_structure(other, 0);
    const auto agree = [&](const char* field) {
        const GValue* first = gst_structure_get_value(a, field);
        const GValue* second = gst_structure_get_value(b, field);
        return first == nullptr || second == nullptr ? first == second
                                                     : gst_value_compare(first, second) == GST_VALUE_EQUAL;
    };
    return one == other ||
           (gst_structure_has_name(a, gst_structure_get_name(b)) != FALSE &&
            std::ranges::all_of(
                std::array{"width", "height", "codec_data", "stream-format", "format", "rate", "channels"}, agree));
}

GstClockTime clockTimeOf(double seconds) {
    return static_cast<GstClockTime>(std::llround(seconds * GST_SECOND));
}

} // namespace

Writer::Writer(Folder::File file, const Piece& video, const Piece* sound, double origin, Orientation orientation)
    : file_(std::move(file)), videoCaps_(video.caps), soundCaps_(sound != nullptr ? sound->caps : nullptr),
      origin_(origin), pipeline_(descriptionOf(video, sound, orientation)) {
    g_object_set(pipeline_["file"], "fd", *file_.descriptor, nullptr);
    g_object_set(pipeline_["video"], "caps", videoCaps_.get(), nullptr);
    if (soundCaps_) {
        g_object_set(pipeline_["sound"], "caps", soundCaps_.get(), nullptr);
    }
    pipeline_.play();
}

bool Writer::takes(const Piece& video) const {
    return isSameFormat(videoCaps_.get(), video.caps.get());
}

void Writer::push(GstElement* source, const Piece& piece, double decodeAt) {
    GstBuffer* buffer = gst_buffer_copy(piece.buffer.get());
    GST_BUFFER_PTS(buffer) = clockTimeOf(std::max(piece.time - origin_, decodeAt));
    GST_BUFFER_DTS(buffer) = clockTimeOf(decodeAt);
    GST_BUFFER_DURATION(buffer) = clockTimeOf(piece.duration);
    GST_BUFFER_FLAG_UNSET(buffer, GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_DECODE_ONLY);
    gst_app_src_push_buffer(GST_APP_SRC(source), buffer);
}

void Writer::addVideo(const Piece& piece, double decodeBy) {
    // What is shown before the first key frame needs frames that are not here.
    if (piece.time < origin_) {
        return;
    }
    GstElement* source = pipeline_["video"];
    withErrorPrefix(name(), [&] {
        pipeline_.wait({});
        while (gst_app_src_get_current_level_bytes(GST_APP_SRC(source)) > kMostWaitingBytes) {
            pipeline_.wait(5ms);
        }
    });
    constexpr double kTick = 1e-4;
    videoAt_ = videoAt_ < 0 ? 0 : std::max(decodeBy - origin_, videoAt_ + kTick);
    push(source, piece, videoAt_);
    if (soundCaps_ && soundAt_ >= 0 && videoAt_ - soundAt_ > kLongestSilence) {
        gst_app_src_end_of_stream(GST_APP_SRC(pipeline_["sound"]));
        soundCaps_.reset();
    }
}

void Writer::addSound(const Piece& piece) {
    const double time = piece.time - origin_;
    if (soundCaps_ && time >= 0 && time > soundAt_ && isSameFormat(soundCaps_.get(), piece.caps.get())) {
        soundAt_ = time;
        push(pipeline_["sound"], piece, time);
    }
}

void Writer::finish() {
    gst_app_src_end_of_stream(GST_APP_SRC(pipeline_["video"]));
    if (soundCaps_) {
        gst_app_src_end_of_stream(GST_APP_SRC(pipeline_["sound"]));
    }
    withErrorPrefix(name(), [&] {
        if (!pipeline_.wait(60s)) {
            throw Error("it could not be finished in a minute");
        }
    });
    fdatasync(*file_.descriptor);
}

Piece pieceOf(const cv::Mat& picture, double time, double duration) {
    GstVideoInfo info;
    gst_video_info_set_format(&info, GST_VIDEO_FORMAT_BGRx, picture.cols, picture.rows);
    void* pixels = g_malloc(info.size);
    cv::cvtColor(picture, cv::Mat(picture.size(), CV_8UC4, pixels), cv::COLOR_BGR2BGRA);
    return {adopt(gst_buffer_new_wrapped(pixels, info.size)), adopt(gst_video_info_to_caps(&info)), time, duration};
}

} // namespace fctf::video
