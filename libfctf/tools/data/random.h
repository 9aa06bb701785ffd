#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include <opencv2/core.hpp>

namespace fctf {

/// A tree of random streams. Each job derives its own, so results do not depend on which thread runs it.
class Seed {
public:
    explicit Seed(std::uint64_t value) : value_(value) {}

    /// The finaliser of SplitMix64.
    template <typename Branch> Seed operator/(Branch branch) const {
        std::uint64_t mixed = value_ + (static_cast<std::uint64_t>(branch) + 1) * 0x9e3779b97f4a7c15U;
        mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
        mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
        return Seed(mixed ^ mixed >> 31);
    }

    [[nodiscard]] std::uint64_t value() const { return value_; }
    /// Uniform, over 0 and at most 1.
    [[nodiscard]] double fraction() const { return static_cast<double>((value_ >> 11) + 1) * 0x1p-53; }

private:
    std::uint64_t value_;
};

/// Draw once in a statement: the order in which arguments are evaluated differs between compilers.
class Random {
public:
    explicit Random(Seed seed) : generator_(seed.value()) {}

    double between(double low, double high) { return generator_.uniform(low, high); }
    double within(double reach) { return between(-reach, reach); }
    double logBetween(double low, double high) { return low * std::pow(high / low, between(0, 1)); }
    double normal(double deviation) { return generator_.gaussian(deviation); }
    bool chance(double probability) { return between(0, 1) < probability; }
    int below(std::size_t count) { return generator_.uniform(0, static_cast<int>(count)); }

    template <typename List> const auto& among(const List& list) { return list[below(list.size())]; }

    /// Keeps `count` of the values, in random order.
    template <typename T> void keep(std::vector<T>& values, std::size_t count) {
        count = std::min(count, values.size());
        for (std::size_t i = 0; i < count; ++i) {
            std::swap(values[i], values[i + below(values.size() - i)]);
        }
        values.resize(count);
    }

private:
    cv::RNG generator_;
};

} // namespace fctf
