#include "head/search.h"

#include "head/tile_maps.h"
#include "parallel.h"

namespace fctf {

std::vector<HeadCluster> findHeads(const HeadLevel& level, const Pyramid& pyramid, std::span<const Tile> tiles,
                                   int slack) {
    std::vector<std::vector<HeadAlarm>> alarms(tiles.size());
    parallelFor(tiles.size(), [&](std::size_t i) {
        thread_local TileMaps maps;
        const Tile& tile = tiles[i];
        maps.compute(pyramid, tile);
        for (const HeadCell& cell : maps.scan(level, slack)) {
            alarms[i].push_back({tile.headAt(cell.column, cell.row), cell.score});
        }
    });
    return clusterHeads(joined(std::move(alarms)));
}

} // namespace fctf
