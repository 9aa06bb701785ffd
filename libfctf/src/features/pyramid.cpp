#include "pyramid.h"

#include <algorithm>
#include <cmath>

#include "parallel.h"

namespace fctf {
namespace {

constexpr int kProbesAcross = 32;
constexpr int kMostLitProbes = kProbesAcross * kProbesAcross / 10;
// Dark levels are under this, in the full range and in the limited one.
constexpr int kLit = 40;
constexpr int kLimitedLit = 16 + kLit * 219 / 255;

// The curve is nearly straight for this many standard deviations each way, and for at least so many levels.
constexpr double kStraightDeviations = 2;
constexpr double kLeastStraight = 3;

GreyView throughTable(const GreyView& picture, const std::array<std::uint8_t, 256>& table,
                      Buffer<std::uint8_t>& storage) {
    const std::ptrdiff_t stride = roundUp(picture.width, kMaxVectorBytes);
    std::uint8_t* pixels = storage.reserve(stride * picture.height);
    forBands(picture.width, picture.height, [&](int first, int rows) {
        for (int y = first; y < first + rows; ++y) {
            const std::uint8_t* row = picture.data + y * picture.stride;
            std::transform(row, row + picture.width, pixels + y * stride, [&](int level) { return table[level]; });
        }
    });
    return {pixels, picture.width, picture.height, stride};
}

} // namespace

std::optional<Brightening> Brightening::of(const GreyView& picture, bool limitedRange) {
    const auto probe = [](int index, int size) { return (2 * index + 1) * size / (2 * kProbesAcross); };
    int lit = 0;
    int sum = 0;
    int squares = 0;
    for (int y = 0; y < kProbesAcross; ++y) {
        const std::uint8_t* row = picture.data + probe(y, picture.height) * picture.stride;
        for (int x = 0; x < kProbesAcross; ++x) {
            if (const int level = row[probe(x, picture.width)]; level < (limitedRange ? kLimitedLit : kLit)) {
                sum += level;
                squares += level * level;
            } else if (++lit > kMostLitProbes) {
                return std::nullopt;
            }
        }
    }
    const double count = kProbesAcross * kProbesAcross - lit;
    const double mean = sum / count;
    const double deviation = std::sqrt(std::max(squares / count - mean * mean, 0.0));
    return Brightening(mean, std::max(kStraightDeviations * deviation, kLeastStraight), limitedRange);
}

Brightening::Brightening(double middle, double width, bool limitedRange)
    : middle_(middle), width_(width), black_(limitedRange ? 16 : 0), white_(limitedRange ? 235 : 255) {}

double Brightening::curve(double level) const {
    return std::asinh((level - middle_) / width_);
}

double Brightening::gain() const {
    return std::max((white_ - black_) / (curve(white_) - curve(black_)) / width_, 1.0);
}

std::array<std::uint8_t, 256> Brightening::table() const {
    const double lowest = curve(black_);
    const double scale = 255 / (curve(white_) - lowest);
    std::array<std::uint8_t, 256> table{};
    for (int level = 0; level < 256; ++level) {
        table[level] = static_cast<std::uint8_t>(std::clamp(std::lround((curve(level) - lowest) * scale), 0L, 255L));
    }
    return table;
}

void Pyramid::build(const GreyView& picture, bool limitedRange) {
    // Halving averages the noise away, and would round away what that reveals if it came first.
    const std::optional<Brightening> brightening = Brightening::of(picture, limitedRange);
    octaves_.assign(1, brightening ? throughTable(picture, brightening->table(), brightened_) : picture);
    limitedRange_ = limitedRange && !brightening;
    while (octaves_.back().width > 1 || octaves_.back().height > 1) {
        const GreyView larger = octaves_.back();
        const int width = (larger.width + 1) / 2;
        const int height = (larger.height + 1) / 2;
        const std::ptrdiff_t stride = width + kMaxVectorBytes / 2;
        storage_.resize(std::max(storage_.size(), octaves_.size()));
        std::uint8_t* pixels = storage_[octaves_.size() - 1].reserve(stride * height);
        halve(larger, {pixels, width, height, stride});
        octaves_.push_back({pixels, width, height, stride});
    }
}

void Pyramid::sample(const Grid& grid, const GreyTarget& target) const {
    // The last octave is one pixel, so it serves for any longer step.
    int octave = 0;
    while (std::max(grid.x.step, grid.y.step) > (2 * kOnePixel) << octave && octave + 1 < std::ssize(octaves_)) {
        ++octave;
    }
    resample(octaves_[octave], octave, grid, target, limitedRange_);
}

} // namespace fctf
