#include "learners/optimiser.h"

#include <cmath>
#include <numeric>

#include "parallel.h"

namespace fctf {
namespace {

constexpr float kMomentum = 0.9F;
constexpr float kVarianceMemory = 0.99F;
constexpr double kStepShare = 0.2;
// Keeps a dead unit's values, and their squares, from decaying into slow denormal numbers.
constexpr float kTiny = 1e-12F;

using Values = std::vector<float>;

// Adds `left` times `right` to `out`, where `right` and `out` have `columns` columns.
void addProduct(const Windows<float>& left, const Values& right, int columns, Values& out) {
    multiplyAdd(left, right.data(), columns, columns, out.data(),
                offsetsBy(columns, static_cast<int>(left.rows.size())));
}

// Newton-Schulz steps, x := x (a + b x'x + c (x'x)^2), which bring every singular value near 1.
Values orthogonalised(Values x, int columns) {
    const std::vector<int> down = offsetsBy(columns, static_cast<int>(x.size()) / columns);
    const std::vector<int> across = offsetsBy(1, columns);
    const std::vector<int> downSquare = offsetsBy(columns, columns);
    const auto scale =
        static_cast<float>(1 / (std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0)) + 1e-12));
    for (float& value : x) {
        value *= scale;
    }
    for (int iteration = 0; iteration < 5; ++iteration) {
        Values gram(static_cast<std::size_t>(columns) * columns);
        Values factor(gram.size());
        addProduct({x.data(), across, down}, x, columns, gram);
        addProduct({gram.data(), downSquare, across}, gram, columns, factor);
        for (std::size_t i = 0; i < factor.size(); ++i) {
            factor[i] = 2.0315F * factor[i] - 4.775F * gram[i];
        }
        for (int i = 0; i < columns; ++i) {
            factor[downSquare[i] + i] += 3.4445F;
        }
        Values next(x.size());
        addProduct({x.data(), down, across}, factor, columns, next);
        x = std::move(next);
    }
    return x;
}

Values muonStep(const Values& gradients, int outputs, Values& momenta) {
    Values ahead(gradients.size());
    for (std::size_t i = 0; i < ahead.size(); ++i) {
        momenta[i] = kMomentum * momenta[i] + gradients[i] + kTiny;
        ahead[i] = kMomentum * momenta[i] + gradients[i];
    }
    Values step = orthogonalised(std::move(ahead), outputs);
    const auto size =
        static_cast<float>(kStepShare * std::sqrt(std::max(static_cast<int>(step.size()) / outputs, outputs)));
    for (float& value : step) {
        value *= size;
    }
    return step;
}

Values adamStep(const Values& gradients, std::int64_t steps, Values& momenta, Values& variances) {
    const auto correction =
        static_cast<float>(std::sqrt(1 - std::pow(kVarianceMemory, steps)) / (1 - std::pow(kMomentum, steps)));
    Values step(gradients.size());
    for (std::size_t i = 0; i < step.size(); ++i) {
        momenta[i] = kMomentum * momenta[i] + (1 - kMomentum) * gradients[i] + kTiny;
        variances[i] = kVarianceMemory * variances[i] + (1 - kVarianceMemory) * gradients[i] * gradients[i] + kTiny;
        step[i] = correction * momenta[i] / std::sqrt(variances[i]);
    }
    return step;
}

void descend(const Values& step, double rate, double decay, Values& values) {
    const auto kept = static_cast<float>(1 - rate * decay);
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = kept * values[i] - static_cast<float>(rate) * step[i];
    }
}

} // namespace

void Optimiser::step(const Parameters& gradients, double rate, double decay, Parameters& parameters) {
    ++steps;
    parallelFor(parameters.size(), [&](std::size_t fromLast) {
        const std::size_t i = parameters.size() - 1 - fromLast;
        const bool inner = i > 0 && fromLast > 0;
        const auto outputs = static_cast<int>(parameters[i].biases.size());
        descend(inner ? muonStep(gradients[i].weights, outputs, momenta[i].weights)
                      : adamStep(gradients[i].weights, steps, momenta[i].weights, variances[i].weights),
                rate, decay, parameters[i].weights);
        descend(adamStep(gradients[i].biases, steps, momenta[i].biases, variances[i].biases), rate, 0,
                parameters[i].biases);
    });
}

} // namespace fctf
