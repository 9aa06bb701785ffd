#pragma once

#include "judges/head_svm.h"
#include "learners/svm_solver.h"

namespace fctf {

/// The joint feature map: a descriptor goes to the slot of the nearest cluster, and leaves the others at 0.
class SlotKernel {
public:
    /// With the constant that gives each slot its own bias.
    static constexpr int kFeatures = kHogSize + 1;

    /// Finds up to `slots` clusters by k-means, which starts from equal runs of the descriptors.
    SlotKernel(std::span<const Descriptor> descriptors, int slots);

    [[nodiscard]] int slots() const { return static_cast<int>(blank_.level().slots.size()); }

    [[nodiscard]] svm::Feature featureOf(const Descriptor& descriptor, int slot) const;
    [[nodiscard]] svm::Feature featureOf(const Pyramid& picture, const Circle& head) const;

    /// The level whose templates give a descriptor the scores that these weights give its feature.
    [[nodiscard]] SvmLevel levelOf(const svm::Weights& scores, const std::optional<svm::Weights>& tilts = {}) const;

private:
    /// It has only the clusters.
    HeadSvm blank_;
};

} // namespace fctf
