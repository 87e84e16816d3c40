#if defined(PTEN_LOAD_PLANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PTEN_LOAD_PLANES_INL_H
#undef PTEN_LOAD_PLANES_INL_H
#else
#define PTEN_LOAD_PLANES_INL_H
#endif

#include "pten/kernels/cpu/engine/bytes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// Packed pixels of 1, 3 or 4 channels, as a vector for each channel.
template <int64_t kChannels, class D>
HWY_INLINE void LoadPlanes(D d, const std::byte* pixels, hn::Vec<D>* planes) {
  const auto* from = As<hn::TFromD<D>>(pixels);
  if constexpr (kChannels == 1) {
    planes[0] = hn::LoadU(d, from);
  } else if constexpr (kChannels == 3) {
    hn::LoadInterleaved3(d, from, planes[0], planes[1], planes[2]);
  } else {
    hn::LoadInterleaved4(d, from, planes[0], planes[1], planes[2], planes[3]);
  }
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
