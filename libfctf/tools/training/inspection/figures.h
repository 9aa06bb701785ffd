#pragma once

#include <opencv2/core.hpp>

#include "belly/belly_level.h"
#include "head/head_level.h"
#include "hierarchy.h"
#include "labels/labels.h"

// The paper's figures, for any picture. Pictures are BGR.
namespace fctf {

/// Figure 6. Ignored labels are grey.
void drawLabels(std::span<const Label> cats, cv::Mat& picture);

/// Figure 8: the picture, and under it the map of each of the eight edge directions.
cv::Mat edgeSheet(const cv::Mat& picture, MapKind kind);

/// Figure 9: the head frame in red, the belly frame in blue, and the head-belly frame in yellow.
void drawFrames(const Label& cat, cv::Mat& picture);

/// One feature of a model, such as "head:1" or "belly:3", counted in the order in which they were learnt.
class ChosenFeature {
public:
    /// Throws an Error if the model has no such feature.
    ChosenFeature(const ModelData& model, const std::string& name);

    [[nodiscard]] const std::string& description() const { return description_; }

    /// Figures 10 and 11: its first window in red and its second in blue, where the detector reads them for this pose.
    void draw(const Label& cat, cv::Mat& picture) const;

private:
    /// In head radii from the head's centre, given the belly's offset.
    std::function<std::vector<cv::Rect2d>(const Point& belly)> windows_;
    std::string description_;
    bool needsBelly_ = false;
};

} // namespace fctf
