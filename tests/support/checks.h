#pragma once

#include <ostream>

#include <malloc.h>

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <fctf/cat.h>
#include <fctf/error.h>

#include "geometry.h"

namespace fctf {

inline std::ostream& operator<<(std::ostream& stream, const Cat& cat) {
    return stream << "head (" << cat.head.centre.x << ", " << cat.head.centre.y << ") radius " << cat.head.radius
                  << ", belly (" << cat.belly.x << ", " << cat.belly.y << "), score " << cat.score << ", tilt "
                  << cat.tilt.value_or(NAN);
}

namespace test {

/// Runs `check` with the kernels of each instruction set that this processor has, the portable ones too.
template <typename Check> void onEveryTarget(const Check& check) {
    const std::int64_t compiled = HWY_TARGETS;
    for (std::int64_t left = hwy::SupportedTargets() & compiled; left != 0; left &= left - 1) {
        const std::int64_t target = left & -left;
        SCOPED_TRACE(hwy::TargetName(target));
        hwy::SetSupportedTargetsForTest(target);
        hwy::GetChosenTarget().Update(target);
        check();
    }
    hwy::SetSupportedTargetsForTest(0);
    hwy::GetChosenTarget().Update(hwy::SupportedTargets());
}

/// On the heap. The sanitizers keep their own, and look for leaks themselves.
inline std::size_t bytesInUse() {
    const auto heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/// Matches a call that throws an Error whose message holds all the parts.
template <typename... Parts> auto failsWith(const Parts&... parts) {
    return testing::ThrowsMessage<Error>(testing::AllOf(testing::HasSubstr(parts)...));
}

/// Matches a cat whose head is within `radii` head radii of this one, in place and in size.
inline auto hasHead(const Circle& head, double radii = 0.25) {
    return testing::Truly(
        [=](const Cat& cat) { return Tolerance{.ratio = 1 + radii, .head = radii}.heads(cat.head, head); });
}

} // namespace test
} // namespace fctf
