#include "support/plain.h"

#include <algorithm>
#include <cmath>

#include <fctf/error.h>

#include "pose_responses.h"

namespace fctf::test::plain {
namespace {

int average(int a, int b) {
    return (a + b + 1) / 2;
}

int averageOfFour(const cv::Mat_<int>& plane, int x, int y, int reach) {
    return average(average(plane(y, x), plane(y, x + reach)),
                   average(plane(y + reach, x), plane(y + reach, x + reach)));
}

template <typename Value> cv::Mat_<int> tabulate(const cv::Rect& area, cv::Size size, const Value& valueAt) {
    cv::Mat_<int> plane(size, 0);
    for (int y = area.y; y < area.br().y; ++y) {
        for (int x = area.x; x < area.br().x; ++x) {
            plane(y, x) = valueAt(x, y);
        }
    }
    return plane;
}

cv::Rect inset(cv::Size size, int before, int after) {
    return {before, before, size.width - before - after, size.height - before - after};
}

int strength(const cv::Mat_<int>& pixels, int channel, int x, int y) {
    const int across = pixels(y, x + 1) - pixels(y, x - 1);
    const int down = pixels(y + 1, x) - pixels(y - 1, x);
    const int spot = pixels(y, x) -
                     average(average(pixels(y, x - 1), pixels(y, x + 1)), average(pixels(y - 1, x), pixels(y + 1, x)));
    const std::array strengths{across - std::abs(down),
                               std::min(across, down),
                               down - std::abs(across),
                               std::min(-across, down),
                               -across - std::abs(down),
                               std::min(-across, -down),
                               -down - std::abs(across),
                               std::min(across, -down),
                               std::max(std::abs(across), std::abs(down)),
                               spot,
                               -spot};
    return std::max(0, strengths[channel]);
}

int cellStrength(const cv::Mat_<int>& pixels, int channel, int x, int y) {
    const auto pair = [&](int row) {
        return std::min(255, strength(pixels, channel, 2 * x, row) + strength(pixels, channel, 2 * x + 1, row));
    };
    return average(pair(2 * y), pair(2 * y + 1));
}

int localSum(const cv::Mat_<int>& plane, int x, int y) {
    return cvRound(cv::sum(plane({x - kContrastSide / 2, y - kContrastSide / 2, kContrastSide, kContrastSide}))[0]);
}

int mean(const WindowMaps& maps, int map, const PlacedWindow& window) {
    int sum = 0;
    for (int y = 0; y < window.height; ++y) {
        for (int x = 0; x < window.width; ++x) {
            sum +=
                cellValue(maps, map, window.corner % WindowMaps::kStride + x, window.corner / WindowMaps::kStride + y);
        }
    }
    return static_cast<int>(std::int64_t{2} * sum * (0xffff * 4 / (window.width * window.height)) / 0x10000);
}

} // namespace

cv::Mat resample(const cv::Mat& source, int octave, const Grid& grid, cv::Size size) {
    const auto blendAlong = [&](const Axis& axis, int output, int length, const auto& valueAt) {
        const std::int64_t centre = (axis.from(output).origin + axis.step / 2) >> octave;
        const double position = std::clamp(static_cast<double>(centre) / kOnePixel - 0.5, 0.0, length - 1.0);
        const int first = static_cast<int>(position);
        const double weight = std::floor((position - first) * 128 + 0.5) / 128;
        return static_cast<int>(
            std::lround((1 - weight) * valueAt(first) + weight * valueAt(std::min(first + 1, length - 1))));
    };
    return cv::Mat_<std::uint8_t>(tabulate({{}, size}, size, [&](int x, int y) {
        return blendAlong(grid.x, x, source.cols, [&](int column) {
            return blendAlong(grid.y, y, source.rows, [&](int row) { return source.at<std::uint8_t>(row, column); });
        });
    }));
}

std::vector<cv::Mat_<int>> channels(const Pyramid& pyramid, const Grid& grid, cv::Size cells) {
    constexpr int kMargin = 8;
    constexpr int kArea = kContrastSide * kContrastSide;
    const cv::Size size(cells.width + 2 * kMargin, cells.height + 2 * kMargin);
    cv::Mat bytes(2 * size.height, 2 * size.width + kMaxVectorBytes, CV_8U);
    constexpr int kBefore = -2 * kMargin;
    pyramid.sample({grid.x.from(kBefore), grid.y.from(kBefore)},
                   {bytes.data, 2 * size.width, 2 * size.height, bytes.cols});
    const cv::Mat_<int> pixels = bytes;

    std::vector<cv::Mat_<int>> planes(Channels::kContrastPlane + 1);
    const cv::Mat_<int>& grey = planes[Channels::kGreyPlane] =
        tabulate({{}, size}, size, [&](int x, int y) { return averageOfFour(pixels, 2 * x, 2 * y, 1); });
    const cv::Mat_<int>& contrast = planes[Channels::kContrastPlane] =
        tabulate(inset(size, 1, 1), size, [&](int x, int y) { return cellStrength(pixels, kMagnitudeChannel, x, y); });
    for (int channel = 0; channel < kChannelCount; ++channel) {
        planes[channel] = tabulate(inset(size, 4, 4), size, [&](int x, int y) {
            const int gain = static_cast<int>(512.0F * kMeanResponse * kArea /
                                              static_cast<float>(localSum(contrast, x, y) + kContrastFloor * kArea));
            if (channel == kShadeChannel) {
                return std::clamp(64 + ((kArea * grey(y, x) - localSum(grey, x, y)) * gain >> 15), 0, kMaxResponse);
            }
            const int raw =
                channel == kMagnitudeChannel ? average(contrast(y, x), 0) : cellStrength(pixels, channel, x, y);
            return std::min(raw * gain / 512, kMaxResponse);
        });
        for (int pooling = 1; pooling < kPoolings; ++pooling) {
            planes[planeOf(channel, pooling)] = tabulate(inset(size, 0, 2), size, [&](int x, int y) {
                return averageOfFour(planes[planeOf(channel, pooling - 1)], x, y, 1 << (pooling - 1));
            });
        }
    }
    for (cv::Mat_<int>& plane : planes) {
        plane = plane({{kMargin, kMargin}, cells});
    }
    return planes;
}

std::vector<int> headScores(const HeadLevel& level, const Channels& channels, int column, int row) {
    std::vector<int> scores;
    int score = 0;
    for (const Stage<HeadFeature>& stage : level.cascade) {
        for (const Fern<HeadFeature>& fern : stage.ferns) {
            score += fern.leaves[fern.leafIndex([&](int test) {
                const HeadFeature& feature = fern.features[test];
                return channels.plane(
                    feature.plane)[(row * level.lattice.rowCells + feature.y) * channels.stride() + column + feature.x];
            })];
        }
        scores.push_back(score);
    }
    return scores;
}

int cellValue(const WindowMaps& maps, int map, int x, int y) {
    const auto corner = [&](int column, int row) {
        const int group = map / WindowMaps::kGroupMaps;
        return maps.corners()[group * WindowMaps::kGroupSize + row * WindowMaps::kStride + column]
                             [map % WindowMaps::kGroupMaps];
    };
    return static_cast<std::uint16_t>(corner(x + 1, y + 1) - corner(x, y + 1) - corner(x + 1, y) + corner(x, y));
}

int response(const WindowMaps& maps, const PoseFeature& feature, const BellyCell& cell) {
    const PlacedFeature placed = place(feature, cell);
    const auto first = [&](int map) { return mean(maps, map, placed.windows[0]); };
    const auto second = [&](int map) { return mean(maps, map, placed.windows[1]); };
    int eighths = 0;
    switch (feature.kind) {
    case FeatureKind::EdgeProportion:
        eighths = first(placed.maps[0]) * (feature.map < kEdgeMaps ? 2 : 1);
        break;
    case FeatureKind::OrientationDistance:
        for (int bin = 0; bin < kOrientations; ++bin) {
            const int scale = feature.map / kOrientations * kOrientations;
            eighths += std::abs(first(scale + (placed.maps[0] + bin) % kOrientations) -
                                second(scale + (placed.maps[1] + bin) % kOrientations));
        }
        break;
    case FeatureKind::GreyDistance:
        for (int bin = kFirstGreyBin; bin < kMapCount; ++bin) {
            eighths += std::abs(first(bin) - second(bin));
        }
        break;
    case FeatureKind::ProportionDifference:
        eighths = first(placed.maps[0]) - second(placed.maps[1]) + (64 << kMeanBits);
        break;
    case FeatureKind::BellyOffset:
        return placed.maps[0];
    default:
        throw Error("this kind is not for graded maps");
    }
    return std::clamp(eighths >> kMeanBits, 0, kMaxResponse);
}

} // namespace fctf::test::plain
