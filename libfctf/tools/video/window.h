#pragma once

#include <optional>

#include <opencv2/core.hpp>

#include "pipeline.h"

namespace fctf::video {

/// Shows pictures on the screen, until its user closes it.
class Window {
public:
    Window();
    void show(const cv::Mat& picture);

private:
    std::optional<Pipeline> pipeline_;
};

} // namespace fctf::video
