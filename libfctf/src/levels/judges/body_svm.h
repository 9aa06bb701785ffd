#pragma once

#include <numeric>

#include "level.h"

namespace fctf {

/// A linear function of a body's descriptor.
struct BodySvmLevel {
    std::vector<float> weights;
    float bias = 0;

    [[nodiscard]] bool valid() const {
        const auto finite = [](float value) { return std::abs(value) < 1e6F; };
        return !weights.empty() && std::ranges::all_of(weights, finite) && finite(bias);
    }

    static auto fields(auto& self) { return std::tie(self.weights, self.bias); }
};

inline constexpr Section<BodySvmLevel> kBodySvmSection{"body-svm"};

/// The last judge, of the candidates that were in enough doubt to be given a descriptor.
class BodySvm : public Judge {
public:
    explicit BodySvm(BodySvmLevel level) : level_(std::move(level)) {}

    [[nodiscard]] std::string describe() const override { return std::to_string(level_.weights.size()) + " weights"; }
    [[nodiscard]] Turn turn() const override { return Turn::Completing; }

    bool judge(const Query& /*query*/, Candidate& candidate) const override {
        const std::vector<float>& descriptor = candidate.descriptor;
        const bool described = descriptor.size() == level_.weights.size();
        candidate.evidence.add(
            kBodySvmSection.tag,
            described ? std::inner_product(descriptor.begin(), descriptor.end(), level_.weights.begin(), level_.bias)
                      : 0,
            kLimit);
        return true;
    }

private:
    static constexpr double kLimit = 2.5;

    BodySvmLevel level_;
};

} // namespace fctf
