#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

using cairo_t = struct _cairo; // NOLINT(readability-identifier-naming): so that only the sources need Cairo's headers

namespace fctf {

/// How much of each pixel is covered, from 0 to 255, row by row.
struct Coverage {
    /// Both sides are multiples of this. Cairo's rows need that, and no chroma sample is larger.
    static constexpr int kCell = 4;
    static int sideFor(int least) { return (least + kCell - 1) / kCell * kCell; }

    /// What `trace` strokes or fills in at least that many pixels. Throws an Error if Cairo fails.
    Coverage(int leastWidth, int leastHeight, const std::function<void(cairo_t*)>& trace);

    int width;
    int height;
    std::vector<std::uint8_t> pixels;
};

/// One line of text in any script, centred, in the system's bold sans-serif font of `size` pixels to the em.
/// A very long one is cut short. The first call finds the fonts; recent results are kept. Safe from any thread.
std::shared_ptr<const Coverage> letteringOf(const std::string& text, int size);

} // namespace fctf
