#include "looks/looks_level.h"

#include <cmath>
#include <numeric>

namespace fctf {
namespace {

// models/body/looks.py has the same two. The box is squashed to a square of this side.
constexpr int kSide = 160;
// Of the bell over which a map is pooled, in sides. A box's corners show the room, not the cat.
constexpr double kSpread = 0.25;

constexpr float kLargest = 1e6F;

Looks ofLengthOne(Looks looks) {
    const double length = std::max(std::sqrt(scoreOf(looks, looks)), 1e-9);
    for (float& value : looks) {
        value = static_cast<float>(value / length);
    }
    return looks;
}

void addPooled(const FeatureMap& map, std::vector<float>& features) {
    std::vector<float> sums(map.channels);
    const auto bell = [](int place, int side) {
        const double off = ((place + 0.5) / side - 0.5) / kSpread;
        return static_cast<float>(std::exp(-off * off / 2));
    };
    float total = 0;
    for (int y = 0; y < map.height; ++y) {
        for (int x = 0; x < map.width; ++x) {
            const float share = bell(x, map.width) * bell(y, map.height);
            std::transform(sums.begin(), sums.end(), map.at(x, y), sums.begin(),
                           [share](float sum, std::uint8_t value) { return sum + share * static_cast<float>(value); });
            total += share;
        }
    }
    for (const float sum : sums) {
        // A rectified channel is seldom on, and its root keeps a strong answer from drowning the rest.
        features.push_back(map.zero == 0 ? std::sqrt(sum / total) : sum / total);
    }
}

} // namespace

double scoreOf(std::span<const float> weights, std::span<const float> features) {
    return std::inner_product(features.begin(), features.end(), weights.begin(), 0.0);
}

double likenessOf(const Looks& a, const Looks& b) {
    return scoreOf(ofLengthOne(a), ofLengthOne(b));
}

bool areWeights(std::span<const float> weights, std::size_t count) {
    return weights.size() == count &&
           std::ranges::all_of(weights, [](float weight) { return std::abs(weight) < kLargest; });
}

PackedLooks packed(const Looks& looks) {
    const auto [least, most] = std::ranges::minmax(looks);
    const float scale = 127 / std::max({most, -least, 1 / kLargest});
    PackedLooks bytes{};
    std::ranges::transform(looks, bytes.begin(),
                           [&](float value) { return static_cast<std::int8_t>(std::lround(value * scale)); });
    return bytes;
}

Looks unpacked(const PackedLooks& bytes) {
    return ofLengthOne({bytes.begin(), bytes.end()});
}

bool LooksLevel::valid() const {
    std::size_t channels = 0;
    for (const std::size_t map : maps) {
        if (map < 1 || map > layers.size()) {
            return false;
        }
        channels += layers[map - 1].outputs();
    }
    return DenseNetwork::isSound(layers) && channels == features.size() &&
           std::ranges::all_of(features,
                               [](const Feature& one) { return std::abs(one.mean) + std::abs(one.scale) < kLargest; });
}

LooksNetwork::LooksNetwork(LooksLevel level)
    : features_(std::move(level.features)), network_(std::move(level.layers), {level.maps.begin(), level.maps.end()}) {}

std::string LooksNetwork::describe() const {
    return std::to_string(network_.layers()) + " layers; " + std::to_string(network_.weights()) + " weights";
}

Looks LooksNetwork::looksOf(const Pyramid& picture, const Box& body) const {
    const Box whole = boxOfSize(picture.width(), picture.height());
    const Box window = intersectionOf(body, whole);
    std::vector<float> pooled;
    for (const FeatureMap& map : network_.run(picture, areaOf(window) > 0 ? window : whole, kSide, kSide)) {
        addPooled(map, pooled);
    }
    Looks looks(kLooksSize);
    for (std::size_t i = 0; i < pooled.size(); ++i) {
        const LooksLevel::Feature& feature = features_[i];
        const float value = (pooled[i] - feature.mean) * feature.scale;
        std::ranges::transform(looks, feature.weights, looks.begin(),
                               [value](float sum, std::int8_t by) { return sum + value * static_cast<float>(by); });
    }
    return ofLengthOne(std::move(looks));
}

} // namespace fctf
