#pragma once

#include <span>
#include <string>
#include <vector>

#include <opencv2/core.hpp>

#include "evaluation/scoring.h"

// The parts of a page.
namespace fctf::html {

/// Any bytes, as text that a browser shows and does not act on.
std::string text(std::string_view bytes);

std::string document(const std::string& title, const std::string& body);

/// Each row's first cell is its heading. The cells are HTML.
std::string table(const std::vector<std::vector<std::string>>& rows);

std::string figure(const cv::Mat& picture, const std::string& caption);

/// Recall against false alarms, on a logarithmic axis, with a dot at `marked`.
std::string plot(std::span<const CurvePoint> curve, const CurvePoint& marked);

} // namespace fctf::html
