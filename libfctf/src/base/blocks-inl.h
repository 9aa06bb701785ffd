// Highway includes this once for each instruction set, so its guard toggles.
#if defined(FCTF_BLOCKS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FCTF_BLOCKS_INL_H
#undef FCTF_BLOCKS_INL_H
#else
#define FCTF_BLOCKS_INL_H
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fctf::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// One vector made of blocks of `BlockLanes`, each from `base` plus its own start.
template <std::size_t BlockLanes, class D, typename Start>
HWY_INLINE hn::Vec<D> loadBlocks(D d, const hn::TFromD<D>* base, const Start* starts) {
    if constexpr (hn::MaxLanes(D()) == BlockLanes) {
        return hn::LoadU(d, base + *starts);
    } else {
        const hn::Half<D> half;
        return hn::Combine(d, loadBlocks<BlockLanes>(half, base, starts + hn::MaxLanes(half) / BlockLanes),
                           loadBlocks<BlockLanes>(half, base, starts));
    }
}

} // namespace fctf::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
