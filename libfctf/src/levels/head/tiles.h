#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include <fctf/cat.h>

#include "level.h"
#include "window_maps.h"

namespace fctf {

/// The side of the head frame, in cells.
inline constexpr int kHeadFrameCells = 18;

/// The head level's pose cells. Each is one channel cell wide.
struct Lattice {
    /// Each scale is resampled so that its heads have this radius.
    std::uint8_t headPixels = 10;
    std::uint8_t scalesPerOctave = 3;
    /// A pose cell's height, in channel cells. Skipping rows saves time, where skipping a vector's lanes would not.
    std::uint8_t rowCells = 2;
    MapKind maps = MapKind::Graded;

    static constexpr int kFewestPixels = 8;
    static constexpr int kMostPixels = 16;
    static constexpr int kMostScales = 8;
    static constexpr int kMostRowCells = 3;

    [[nodiscard]] double scaleStep() const { return std::exp2(1.0 / scalesPerOctave); }
    [[nodiscard]] int rowPixels() const { return rowCells * kCellPixels; }
    /// On binary maps, the side of the head frame, which is four radii.
    [[nodiscard]] int windowFrameCells() const { return 4 * headPixels / kCellPixels; }

    [[nodiscard]] bool valid() const {
        return headPixels >= kFewestPixels && headPixels <= kMostPixels && scalesPerOctave >= 2 &&
               scalesPerOctave <= kMostScales && rowCells >= 1 && rowCells <= kMostRowCells && maps <= MapKind::Binary;
    }

    bool operator==(const Lattice&) const = default;
};

/// A rectangle of head cells at one scale: the unit of work of the first level.
struct Tile {
    Lattice lattice;
    /// Resampled pixels, from the centre of the head in cell (0, 0).
    Grid grid;
    int columns = 1;
    int rows = 1;

    /// The one cell that is centred on `head`.
    static Tile around(const Lattice& lattice, const Circle& head);

    [[nodiscard]] Circle headAt(int column, int row) const;

    /// Afterwards the frame of head cell (column, row) has its top left at that column of the channels, and
    /// that row times the lattice's rowCells.
    void computeChannels(const Pyramid& pyramid, Channels& channels) const;
};

/// `wanted` with its defaults filled in.
RadiusRange radiiIn(const Box& region, const RadiusRange& wanted);

/// Tiles that cover every head centred in the picture, the smallest heads first.
std::vector<Tile> tilesFor(const Lattice& lattice, int width, int height, const RadiusRange& wanted = {});

/// Where to look for heads of some sizes: those that overlap the box, and are centred in or near the bounds.
struct HeadArea {
    Box box;
    Box bounds = box;
    RadiusRange radii{};
};

/// Those cells of the same tiles that lie in any of the areas, each once.
std::vector<Tile> tilesAt(const Lattice& lattice, int width, int height, const RadiusRange& radii,
                          std::span<const HeadArea> areas);

inline constexpr int kFineScalesPerScale = 2;

/// The heads near `head` in place and size, with its own among them, at closer scales than usual.
std::vector<Tile> fineTilesAround(const Lattice& lattice, const Circle& head);

} // namespace fctf
