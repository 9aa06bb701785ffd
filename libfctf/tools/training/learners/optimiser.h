#pragma once

#include "learners/float_network.h"

namespace fctf {

/// Muon (Jordan et al.) for the inner layers' weights: their momentum is made orthogonal, so that rare directions
/// are learnt as fast as common ones. That takes the place of batch normalisation. Adam for the rest.
struct Optimiser {
    Parameters momenta;
    Parameters variances;
    std::int64_t steps = 0;

    explicit Optimiser(std::span<const Convolution> layers) : momenta(zerosFor(layers)), variances(momenta) {}

    static auto fields(auto& self) { return std::tie(self.momenta, self.variances, self.steps); }

    /// Moves each weight by about a fifth of `rate`, and shrinks it by `rate` times `decay`.
    void step(const Parameters& gradients, double rate, double decay, Parameters& parameters);
};

} // namespace fctf
