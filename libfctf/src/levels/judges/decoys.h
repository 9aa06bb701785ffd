#pragma once

#include "hog.h"
#include "level.h"

namespace fctf {

inline constexpr int kMaxDecoys = 2048;

struct DecoyList {
    std::vector<Descriptor> descriptors;

    [[nodiscard]] bool valid() const;

    static auto fields(auto& self) { return std::tie(self.descriptors); }
};

inline constexpr Section<DecoyList> kDecoysSection{"decoys"};

/// False heads that fctf 0.1.0 remembered when it adapted a model. What looks much like one of them loses its score.
class Decoys : public Judge {
public:
    /// Descriptors that are nearer than this show the same thing, and those further than the next do not.
    static constexpr double kSame = 420;
    static constexpr double kDifferent = 465;
    /// In nats.
    static constexpr double kFullPenalty = 20;

    explicit Decoys(const DecoyList& list) : count_(list.descriptors.size()), codebook_(list.descriptors) {}

    [[nodiscard]] std::string describe() const override { return std::to_string(count_); }
    [[nodiscard]] Turn turn() const override { return Turn::Examining; }
    bool judge(const Query& query, Candidate& candidate) const override;

private:
    std::size_t count_;
    Codebook codebook_;
};

} // namespace fctf
