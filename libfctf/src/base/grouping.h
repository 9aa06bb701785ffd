#pragma once

#include <algorithm>
#include <unordered_map>
#include <vector>

#include <fctf/image.h>

#include "geometry.h"

namespace fctf {

/// Puts each item in the first group whose first item it `joins`, or else in a new group. An item can only join one
/// whose `extentOf` touches its own, so that the time grows with the items and not with their square.
template <typename T, typename Extent, typename Joins>
std::vector<std::vector<T>> grouped(const std::vector<T>& bestFirst, const Extent& extentOf, const Joins& joins) {
    constexpr int kSquare = 256;
    const auto forSquaresOf = [](const Box& box, const auto& visit) {
        const auto index = [](double place) {
            return static_cast<int>(std::clamp<double>(place, 0, kMaxImageSide)) / kSquare;
        };
        for (int row = index(box.top); row <= index(box.bottom); ++row) {
            for (int column = index(box.left); column <= index(box.right); ++column) {
                visit(row * kMaxImageSide + column);
            }
        }
    };
    std::vector<std::vector<T>> groups;
    std::unordered_map<int, std::vector<std::size_t>> groupsBySquare;
    for (const T& item : bestFirst) {
        const Box extent = extentOf(item);
        std::size_t first = groups.size();
        forSquaresOf(extent, [&](int square) {
            for (const std::size_t group : groupsBySquare[square]) {
                if (group >= first || joins(groups[group].front(), item)) {
                    first = std::min(first, group);
                    break;
                }
            }
        });
        if (first == groups.size()) {
            groups.emplace_back();
            forSquaresOf(extent, [&](int square) { groupsBySquare[square].push_back(first); });
        }
        groups[first].push_back(item);
    }
    return groups;
}

/// The items that join no better one that is itself kept.
template <typename T, typename Extent, typename Joins>
std::vector<T> withoutRepeats(const std::vector<T>& bestFirst, const Extent& extentOf, const Joins& repeats) {
    std::vector<T> kept;
    for (const std::vector<T>& group : grouped(bestFirst, extentOf, repeats)) {
        kept.push_back(group.front());
    }
    return kept;
}

/// Heads that are within the default tolerance of each other, or nested, have such extents that touch.
inline constexpr auto kHeadExtent = [](const auto& item) { return boxAround(item.head.centre, item.head.radius); };

} // namespace fctf
