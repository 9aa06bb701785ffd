#pragma once

#include <opencv2/core.hpp>

#include <fctf/draw.h>

#include "labels/labels.h"
#include "pictures/pictures.h"

namespace fctf {

/// Whether enough of the head lies in a picture of that size.
bool isInside(const Circle& head, cv::Size size);

/// Throws an Error, with the label's line if it has one, unless the labels fit a picture of that size.
void checkFit(const LabelledPicture& picture, cv::Size size);

/// The picture, checked against its labels. Throws an Error that gives the line and the remedy.
cv::Mat readLabelled(const LabelledPicture& picture, Colours colours);

/// Draws the parts that the label has, and no others.
void drawLabel(const Label& label, cv::Mat& picture, const std::optional<Colour>& colour);

} // namespace fctf
