#pragma once

#include "dense_network.h"
#include "level.h"

namespace fctf {

/// The cosine of the angle between the two: about 0 for two cats that have nothing in common.
double likenessOf(const Looks& a, const Looks& b);

/// The dot product of two lists of one length.
double scoreOf(std::span<const float> weights, std::span<const float> features);

/// Whether a stored list has so many weights, all finite.
bool areWeights(std::span<const float> weights, std::size_t count);

/// Looks in bytes, as a model stores them.
using PackedLooks = std::array<std::int8_t, kLooksSize>;

PackedLooks packed(const Looks& looks);
Looks unpacked(const PackedLooks& bytes);

/// What models/body/looks.py makes: a network that has learnt from pictures of everything, and so keeps the coat and
/// the build that the body network has learnt to overlook.
struct LooksLevel {
    /// One channel of a map, pooled, and the way from it to the looks.
    struct Feature {
        float mean = 0;
        float scale = 0;
        PackedLooks weights{};
    };

    std::vector<ByteLayer> layers;
    std::vector<std::uint16_t> maps;
    std::vector<Feature> features;

    [[nodiscard]] bool valid() const;

    static auto fields(auto& self) { return std::tie(self.layers, self.maps, self.features); }
};

inline constexpr Section<LooksLevel> kLooksSection{"looks"};

class LooksNetwork : public Describer {
public:
    explicit LooksNetwork(LooksLevel level);

    [[nodiscard]] std::string describe() const override;
    [[nodiscard]] Looks looksOf(const Pyramid& picture, const Box& body) const override;

private:
    std::vector<LooksLevel::Feature> features_;
    DenseNetwork network_;
};

} // namespace fctf
