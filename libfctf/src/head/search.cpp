#include "head/search.h"

#include "compute/parallel.h"
#include "head/scan.h"

namespace fctf {

std::vector<HeadCluster> findHeads(const HeadLevel& level, const Pyramid& pyramid, std::span<const Tile> tiles,
                                   int slack) {
    std::vector<std::vector<HeadAlarm>> alarms(tiles.size());
    parallelFor(tiles.size(), [&](std::size_t i) {
        thread_local Channels channels;
        const Tile& tile = tiles[i];
        tile.computeChannels(pyramid, channels);
        for (const HeadCell& cell : scanHeads(level, channels, tile.columns, tile.rows, slack)) {
            alarms[i].push_back({tile.headAt(cell.column, cell.row), cell.score});
        }
    });
    return clusterHeads(joined(std::move(alarms)));
}

} // namespace fctf
