// The inner loops of HalfCodec.
#include "pten/kernels/cpu/engine/float_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

template <class Half, class D = hn::ScalableTag<float>>
void Widen(const uint16_t* HWY_RESTRICT from, float* HWY_RESTRICT to, int64_t count) {
  int64_t i = 0;
  if constexpr (kInHardware<Half>) {
    const auto lanes = static_cast<int64_t>(hn::Lanes(D()));
#pragma GCC unroll 4
    for (; i + lanes <= count; i += lanes) {
      hn::StoreU(LoadWidened(D(), reinterpret_cast<const Half*>(from + i)), D(), to + i);
    }
  }
  for (; i < count; ++i) to[i] = Half::FromBits(from[i]);
}

template <class Half, class D = hn::ScalableTag<float>>
void Narrow(const float* HWY_RESTRICT from, uint16_t* HWY_RESTRICT to, int64_t count) {
  int64_t i = 0;
  if constexpr (kInHardware<Half> || std::is_same_v<Half, bfloat16>) {
    const auto lanes = static_cast<int64_t>(hn::Lanes(D()));
#pragma GCC unroll 4
    for (; i + lanes <= count; i += lanes) {
      StoreNarrowed(hn::LoadU(D(), from + i), D(), reinterpret_cast<Half*>(to + i));
    }
  }
  for (; i < count; ++i) to[i] = Half(from[i]).x;
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
