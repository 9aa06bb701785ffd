#pragma once

#include <string>

#include "belly/belly_level.h"
#include "calibration.h"
#include "head/head_level.h"
#include "judges/decoys.h"
#include "judges/head_svm.h"
#include "patch_network.h"

namespace fctf {

/// All that a model file holds.
struct ModelData {
    /// The recipe and seed that made it, for people to read.
    std::string origin;
    HeadLevel head;
    /// A very small network, which spares the other most of its work.
    NetworkLevel screen;
    NetworkLevel network;
    SvmLevel svm;
    BellyLevel belly;
    Calibration calibration;
    std::vector<Descriptor> decoys;

    static auto fields(auto& self) {
        return std::tie(self.origin, self.head, self.screen, self.network, self.svm, self.belly, self.calibration,
                        self.decoys);
    }
    bool operator==(const ModelData&) const = default;
};

/// A model made ready for searching.
class Hierarchy {
public:
    explicit Hierarchy(ModelData data)
        : head(std::move(data.head)), screen(networkOf(std::move(data.screen))),
          network(networkOf(std::move(data.network))),
          svm(data.svm.slots.empty() ? std::nullopt : std::optional<Refiner>(std::move(data.svm))),
          belly(std::move(data.belly)), calibration(data.calibration), decoys(data.decoys) {}

    const HeadLevel head;
    const std::optional<Network> screen;
    const std::optional<Network> network;
    const std::optional<Refiner> svm;
    const BellySearch belly;
    const Calibration calibration;
    const Decoys decoys;

private:
    static std::optional<Network> networkOf(NetworkLevel level) {
        return level.layers.empty() ? std::nullopt : std::optional<Network>(std::move(level));
    }
};

} // namespace fctf
