#include "views/degrade.h"

#include <opencv2/imgproc.hpp>

#include "pictures/jpeg.h"

namespace fctf {
namespace {

void changeFocus(cv::Mat& grey, Random& random) {
    if (random.chance(0.25)) {
        cv::GaussianBlur(grey, grey, {}, random.between(0.5, 1.5));
    } else if (random.chance(0.1)) {
        const int length = 3 + 2 * random.below(2);
        cv::blur(grey, grey, random.chance(0.6) ? cv::Size(length, 1) : cv::Size(1, length));
    } else if (random.chance(0.5)) {
        // Cameras sharpen, and the training pictures have been softened by resampling.
        const double amount = random.between(0.3, 1.5);
        cv::Mat soft;
        cv::GaussianBlur(grey, soft, {5, 5}, 0);
        cv::addWeighted(grey, 1 + amount, soft, -amount, 0, grey);
    }
}

void changeTone(cv::Mat& grey, Random& random) {
    const double gamma = random.logBetween(0.65, 1.55);
    const double contrast = random.chance(0.3) ? random.between(0.2, 1) : 1;
    const double black = random.between(0, 1 - contrast);
    cv::Mat_<std::uint8_t> tones(1, 256);
    for (int level = 0; level < 256; ++level) {
        tones(level) = cv::saturate_cast<std::uint8_t>(255 * (black + contrast * std::pow(level / 255.0, gamma)));
    }
    cv::LUT(grey, tones, grey);
}

// Fresh Gaussian noise would cost more than searching the picture, so rows are cut from one long strip.
void addNoise(cv::Mat& grey, Random& random) {
    constexpr int kChoices = 1 << 16;
    constexpr int kUnit = 32;
    static const cv::Mat kStrip = [] {
        cv::Mat strip(1, kChoices + kMaxImageSide, CV_16S);
        cv::RNG(1).fill(strip, cv::RNG::NORMAL, 0, kUnit);
        return strip;
    }();
    const auto strength = static_cast<std::int16_t>(random.between(1, 5) * 256 / kUnit);
    for (int y = 0; y < grey.rows; ++y) {
        const std::int16_t* noise = kStrip.ptr<std::int16_t>() + random.below(kChoices);
        std::uint8_t* row = grey.ptr(y);
        for (int x = 0, width = grey.cols; x < width; ++x) {
            const auto change = static_cast<std::int16_t>(noise[x] * strength + 128);
            row[x] = static_cast<std::uint8_t>(
                std::clamp<std::int16_t>(static_cast<std::int16_t>(row[x] + (change >> 8)), 0, 255));
        }
    }
}

void compress(cv::Mat& grey, Random& random) {
    grey = decodeJpeg(encodeJpeg(grey, 25 + random.below(55)), Colours::Grey);
}

} // namespace

void obstruct(cv::Mat& grey, const Circle& head, Random& random) {
    const auto near = [&](double radii) {
        return cv::Point2d{head.centre.x + random.within(radii * head.radius),
                           head.centre.y + random.within(radii * head.radius)};
    };
    const cv::Scalar level = random.between(0, 255);
    if (random.chance(0.4)) {
        const cv::Size2d size{random.between(0.4, 1.1) * head.radius, random.between(0.4, 1.1) * head.radius};
        cv::ellipse(grey, cv::RotatedRect{near(0.9), size, static_cast<float>(random.within(90))}, level, cv::FILLED);
        return;
    }
    const cv::Point2d origin = near(1);
    const double angle = random.normal(0.25);
    const int width = std::max(1, cvRound(random.between(0.03, 0.14) * head.radius));
    for (int set = 0, sets = 1 + random.below(2); set < sets; ++set) {
        const cv::Point2d across =
            head.radius * cv::Point2d(std::cos(angle + set * CV_PI / 2), std::sin(angle + set * CV_PI / 2));
        const cv::Point2d along = 4 * cv::Point2d(-across.y, across.x);
        const double spacing = random.between(0.5, 1.6);
        for (int bar = -cvCeil(3 / spacing); bar <= cvCeil(3 / spacing); ++bar) {
            const cv::Point2d middle = origin + bar * spacing * across;
            cv::line(grey, middle - along, middle + along, level, width);
        }
    }
}

void degrade(cv::Mat& grey, Random& random) {
    changeFocus(grey, random);
    changeTone(grey, random);
    if (random.chance(0.3)) {
        addNoise(grey, random);
    }
    if (random.chance(0.12)) {
        compress(grey, random);
    }
}

} // namespace fctf
