#include "window.h"

#include <gst/app/gstappsrc.h>

#include "writer.h"

namespace fctf::video {

Window::Window() {
    // autovideosink would quietly show nothing, or take over the console.
    const bool hasX = g_getenv("DISPLAY") != nullptr;
    if (!hasX && g_getenv("WAYLAND_DISPLAY") == nullptr) {
        throw Error("--window needs a display");
    }
    pipeline_.emplace("appsrc name=video format=time max-buffers=2 max-bytes=0 leaky-type=downstream ! "
                      "videoconvertscale ! " +
                      std::string(hasX ? "ximagesink" : "waylandsink") + " sync=false");
    pipeline_->play();
}

void Window::show(const cv::Mat& picture) {
    if (!pipeline_) {
        return;
    }
    try {
        pipeline_->wait({});
    } catch (const Error&) {
        pipeline_.reset();
        throw;
    }
    const Piece piece = pieceOf(picture, 0, 0);
    const auto sample = adopt(gst_sample_new(piece.buffer.get(), piece.caps.get(), nullptr, nullptr));
    gst_app_src_push_sample(GST_APP_SRC((*pipeline_)["video"]), sample.get());
}

} // namespace fctf::video
