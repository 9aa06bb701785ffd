#pragma once

#include <array>

#include "dense_network.h"
#include "level.h"

namespace fctf {

/// What each cell of the network's two grids says.
enum BodyOutput {
    /// In log odds.
    kCat,
    kOtherAnimal,
    /// The logarithms of its distances from the box's sides, in cells.
    kLeft,
    kTop,
    kRight,
    kBottom,
    /// From the box's centre, in shares of its sides; and the logarithm of the head's radius over its size.
    kBellyX,
    kBellyY,
    kGuessX,
    kGuessY,
    kGuessRadius,
    /// The log odds that the cell itself lies on a head, the way to its centre in its radii, and the logarithm of its
    /// radius in cells.
    kOnHead,
    kHeadX,
    kHeadY,
    kHeadRadius,
    kBodyOutputs,
};

/// The network that models/body/train.py learns.
struct BodyLevel {
    /// What the bytes 0 and 255 stand for.
    struct Range {
        float low = 0;
        float high = 0;
    };

    std::vector<ByteLayer> layers;
    std::array<std::uint16_t, 2> gridMaps{};
    /// Its mean over a body is that body's descriptor.
    std::uint16_t descriptorMap = 0;
    std::array<Range, kBodyOutputs> ranges{};

    [[nodiscard]] bool valid() const;

    static auto fields(auto& self) { return std::tie(self.layers, self.gridMaps, self.descriptorMap, self.ranges); }
};

inline constexpr Section<BodyLevel> kBodySection{"body"};

/// Enters the hierarchy by the whole cat, from any side, on a small copy of the picture. As a judge it takes a closer
/// look at what is in doubt, and gives a body to a head that has none.
class BodySearch : public Entry, public Judge {
public:
    explicit BodySearch(BodyLevel level);

    [[nodiscard]] std::string describe() const override;
    [[nodiscard]] Proposals propose(const Query& query, const Proposals& earlier) const override;
    [[nodiscard]] Turn turn() const override { return Turn::Completing; }
    bool judge(const Query& query, Candidate& candidate) const override;

    /// What is in and around the box. Its score is in log odds, and it has a descriptor even if it is no cat.
    [[nodiscard]] Candidate lookCloser(const Pyramid& picture, const Box& box) const;

private:
    struct Look;

    [[nodiscard]] Look lookAt(const Pyramid& picture, const Box& window, double pixels) const;

    std::array<BodyLevel::Range, kBodyOutputs> ranges_;
    DenseNetwork network_;
};

} // namespace fctf
