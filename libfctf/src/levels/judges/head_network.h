#pragma once

#include "level.h"
#include "patch_network.h"

namespace fctf {

inline constexpr Section<NetworkLevel> kScreenSection{"screen"};
inline constexpr Section<NetworkLevel> kNetworkSection{"network"};

/// Takes a judge's corrected head, and its score as the clue of that name.
void accept(const Verdict& verdict, std::string_view clue, Candidate& candidate);

/// A very small network, which spares the next most of its work.
class HeadScreen : public Judge {
public:
    explicit HeadScreen(NetworkLevel level) : network_(std::move(level)) {}

    [[nodiscard]] std::string describe() const override;
    [[nodiscard]] Turn turn() const override { return Turn::Screening; }
    bool judge(const Query& query, Candidate& candidate) const override;

private:
    Network network_;
};

/// Says whether a candidate is a cat's head, and gives its place, size and tilt.
class HeadNetwork : public Judge {
public:
    explicit HeadNetwork(NetworkLevel level) : network_(std::move(level)) {}

    [[nodiscard]] std::string describe() const override;
    [[nodiscard]] Turn turn() const override { return Turn::Examining; }
    bool judge(const Query& query, Candidate& candidate) const override;

private:
    Network network_;
};

} // namespace fctf
