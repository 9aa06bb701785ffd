#pragma once

#include <vector>

#include <fctf/cat.h>

namespace fctf {

/// A head cell that the first level lets through.
struct HeadAlarm {
    Circle head;
    int score = 0;
};

/// The alarms that one head, or one thing like a head, has raised.
struct HeadCluster {
    /// The weighted mean of the alarms, which is finer than their cells.
    Circle head;
    /// The best alarm's score, in nats.
    double peak = 0;
    /// The logarithm of the alarms' total weight, the best one weighing 1. Chance alarms stand alone.
    double support = 0;
};

/// Best peak first. Alarms of equal score keep their order.
std::vector<HeadCluster> clusterHeads(std::vector<HeadAlarm> alarms);

} // namespace fctf
