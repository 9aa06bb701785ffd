#pragma once

#include <tuple>

#include "hog.h"
#include "judges/head_network.h"

namespace fctf {

inline constexpr int kMaxSlots = 64;

/// A linear function of a descriptor.
struct Template {
    /// With descriptors of 7 bits, a sum of these fits in 32.
    static constexpr int kMaxWeight = 16384;

    Descriptor weights{};
    float scale = 0;
    float bias = 0;

    [[nodiscard]] double operator()(const Descriptor& descriptor) const;
    [[nodiscard]] double valueOf(std::int32_t sum) const { return double{scale} * sum + bias; }

    bool operator==(const Template&) const = default;
};

/// The slot kernel gives each cluster of descriptors its own templates.
struct Slot {
    Descriptor centre{};
    Template score{};
    /// In degrees.
    Template tilt{};

    bool operator==(const Slot&) const = default;
};

/// The structured SVM on heads.
struct SvmLevel {
    std::vector<Slot> slots;
    /// Whether the training labels had tilts.
    std::uint8_t knowsTilt = 0;

    [[nodiscard]] bool valid() const;

    static auto fields(auto& self) { return std::tie(self.slots, self.knowsTilt); }
    bool operator==(const SvmLevel&) const = default;
};

inline constexpr Section<SvmLevel> kSvmSection{"svm"};

class HeadSvm : public Judge {
public:
    struct Output {
        int slot = 0;
        double score = 0;
    };

    explicit HeadSvm(SvmLevel level);

    [[nodiscard]] const SvmLevel& level() const { return level_; }

    [[nodiscard]] std::string describe() const override;
    [[nodiscard]] Turn turn() const override { return Turn::Examining; }
    bool judge(const Query& query, Candidate& candidate) const override;

    [[nodiscard]] std::vector<Output> scoresOf(const Neighbourhood& outputs) const;

    /// Searches the places and sizes near `head`, but no angles: the templates hold for all of them.
    [[nodiscard]] Verdict refine(const Pyramid& pyramid, const Circle& head) const;

private:
    SvmLevel level_;
    Codebook centres_;
    PackedWeights scores_;
};

} // namespace fctf
