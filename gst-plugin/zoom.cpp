#include "zoom.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace fctf::gst {
namespace {

/// For each new sample along one axis, the weights of a run of old ones: a triangle, which is wider when shrinking.
struct Taps {
    /// The window starts at `start` and is `length` long, both in old samples, of which there are `size`.
    Taps(double start, double length, int size, int outputs) {
        const double step = length / outputs;
        const double reach = std::max(step, 1.0);
        count = std::min(static_cast<int>(std::ceil(2 * reach - 1e-6)), size);
        for (int i = 0; i < outputs; ++i) {
            const double centre = start + (i + 0.5) * step;
            if (centre < 0) {
                skipped = i + 1;
            } else if (centre <= size) {
                add(centre - 0.5, reach, size);
            }
        }
    }

    int count = 0;
    /// The new samples before the picture. Those past `firsts` lie after it.
    int skipped = 0;
    std::vector<int> firsts;
    std::vector<float> weights;

private:
    void add(double centre, double reach, int size) {
        const int first = std::clamp(static_cast<int>(std::floor(centre - reach)) + 1, 0, size - count);
        const auto weightOf = [&](int i) { return std::max(reach - std::abs(first + i - centre), 0.0); };
        double sum = 0;
        for (int i = 0; i < count; ++i) {
            sum += weightOf(i);
        }
        firsts.push_back(first);
        for (int i = 0; i < count; ++i) {
            weights.push_back(static_cast<float>(weightOf(i) / sum));
        }
    }
};

// Rows of samples go through these two, so that the filter itself knows no formats.
void addRow(const BasicComponent<const std::uint8_t> in, int y, int from, float weight, std::vector<float>& sums) {
    const std::ptrdiff_t step = in.sampleStride;
    const std::uint8_t* __restrict row = in.data + y * in.rowStride + from * step;
    const auto addAll = [&](const auto& sampleAt) {
        for (std::ptrdiff_t x = 0; x < std::ssize(sums); ++x) {
            sums[x] += weight * static_cast<float>(sampleAt(x));
        }
    };
    if (const int high = in.bigEndian ? 0 : 1; in.depth > 8) {
        addAll([&](std::ptrdiff_t x) { return (row[x * step + high] << 8 | row[x * step + 1 - high]) >> in.shift; });
    } else if (step == 1) {
        addAll([&](std::ptrdiff_t x) { return row[x]; });
    } else {
        addAll([&](std::ptrdiff_t x) { return row[x * step]; });
    }
}

void writeRow(const std::vector<float>& levels, const BasicComponent<std::uint8_t> out, int y) {
    const std::ptrdiff_t step = out.sampleStride;
    std::uint8_t* __restrict row = out.data + y * out.rowStride;
    const auto writeAll = [&](const auto& write) {
        for (std::ptrdiff_t x = 0; x < std::ssize(levels); ++x) {
            // NOLINTNEXTLINE(bugprone-incorrect-roundings): levels are not negative
            write(x, static_cast<int>(levels[x] + 0.5F));
        }
    };
    if (const int high = out.bigEndian ? 0 : 1; out.depth > 8) {
        writeAll([&](std::ptrdiff_t x, int level) {
            row[x * step + high] = static_cast<std::uint8_t>(level << out.shift >> 8);
            row[x * step + 1 - high] = static_cast<std::uint8_t>(level << out.shift);
        });
    } else if (step == 1) {
        writeAll([&](std::ptrdiff_t x, int level) { row[x] = static_cast<std::uint8_t>(level); });
    } else {
        writeAll([&](std::ptrdiff_t x, int level) { row[x * step] = static_cast<std::uint8_t>(level); });
    }
}

// Enlarging is the usual case, and is much quicker with its count as a constant.
void filterRow(const std::vector<float>& sums, const Taps& across, auto count, std::vector<float>& levels) {
    const int from = across.firsts.front();
    for (std::size_t x = 0; x < across.firsts.size(); ++x) {
        const float* samples = &sums[across.firsts[x] - from];
        const float* weights = &across.weights[x * count];
        float level = samples[0] * weights[0];
        for (int i = 1; i < count; ++i) {
            level += samples[i] * weights[i];
        }
        levels[across.skipped + x] = level;
    }
}

void zoomComponent(const ImageView& picture, const BasicComponent<const std::uint8_t>& in, const Box& window,
                   const Canvas& canvas, const BasicComponent<std::uint8_t>& out, int black) {
    const auto samples = [](int pixels, int subsampling) { return (pixels + (1 << subsampling) - 1) >> subsampling; };
    const auto tapsFor = [&](double start, double end, int size, int newSize, int subsampling) {
        const int outputs = samples(newSize, subsampling);
        return Taps(start / (1 << subsampling), (end - start) / newSize * outputs, samples(size, subsampling), outputs);
    };
    const Taps across = tapsFor(window.left, window.right, picture.width, canvas.width, in.subsamplingX);
    const Taps down = tapsFor(window.top, window.bottom, picture.height, canvas.height, in.subsamplingY);
    const std::vector<float> border(samples(canvas.width, in.subsamplingX), static_cast<float>(black));
    std::vector<float> levels = border;
    std::vector<float> sums;
    for (int y = 0; y < samples(canvas.height, in.subsamplingY); ++y) {
        const int row = y - down.skipped;
        if (row < 0 || row >= std::ssize(down.firsts) || across.firsts.empty()) {
            writeRow(border, out, y);
            continue;
        }
        sums.assign(across.firsts.back() + across.count - across.firsts.front(), 0);
        for (int i = 0; i < down.count; ++i) {
            addRow(in, down.firsts[row] + i, across.firsts.front(), down.weights[row * down.count + i], sums);
        }
        if (across.count == 2) {
            filterRow(sums, across, std::integral_constant<int, 2>(), levels);
        } else {
            filterRow(sums, across, across.count, levels);
        }
        writeRow(levels, out, y);
    }
}

} // namespace

void zoom(const ImageView& picture, const Box& window, const Canvas& canvas) {
    for (int i = 0; i < (picture.colourSpace == ColourSpace::Grey ? 1 : 3); ++i) {
        const bool chroma = picture.colourSpace == ColourSpace::Yuv && i > 0;
        const int black = (chroma ? 128 : picture.limitedRange ? 16 : 0) << (picture.components[i].depth - 8);
        zoomComponent(picture, picture.components[i], window, canvas, canvas.components[i], black);
    }
    if (picture.alpha.data != nullptr) {
        zoomComponent(picture, picture.alpha, window, canvas, canvas.alpha, (1 << picture.alpha.depth) - 1);
    }
}

} // namespace fctf::gst
