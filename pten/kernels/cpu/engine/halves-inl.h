// float16 uses the hardware's conversions. bfloat16 is integer arithmetic, because Highway's own
// truncates in version 1.0.3.
#include <hwy/highway.h>

#include "pten/core/float16.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class Half>
inline constexpr bool kInHardware = std::is_same_v<Half, float16> &&
                                    (HWY_TARGET & (HWY_AVX3 | HWY_AVX2 | HWY_NEON)) != 0;

template <class Half, class D = hn::ScalableTag<float>>
void Widen(const uint16_t* HWY_RESTRICT from, float* HWY_RESTRICT to, int64_t count) {
  int64_t i = 0;
  if constexpr (kInHardware<Half>) {
    const hn::Rebind<hwy::float16_t, D> halves;
    const auto lanes = static_cast<int64_t>(hn::Lanes(D()));
#pragma GCC unroll 4
    for (; i + lanes <= count; i += lanes) {
      const auto packed = hn::LoadU(halves, reinterpret_cast<const hwy::float16_t*>(from + i));
      hn::StoreU(hn::PromoteTo(D(), packed), D(), to + i);
    }
  }
  for (; i < count; ++i) to[i] = Half::FromBits(from[i]);
}

template <class Half, class D = hn::ScalableTag<float>>
void Narrow(const float* HWY_RESTRICT from, uint16_t* HWY_RESTRICT to, int64_t count) {
  int64_t i = 0;
  if constexpr (kInHardware<Half>) {
    const hn::Rebind<hwy::float16_t, D> halves;
    const auto lanes = static_cast<int64_t>(hn::Lanes(D()));
#pragma GCC unroll 4
    for (; i + lanes <= count; i += lanes) {
      const auto packed = hn::DemoteTo(halves, hn::LoadU(D(), from + i));
      hn::StoreU(packed, halves, reinterpret_cast<hwy::float16_t*>(to + i));
    }
  } else if constexpr (std::is_same_v<Half, bfloat16>) {
    const hn::RebindToSigned<D> words;
    const hn::Rebind<int16_t, D> halves;
    const auto lanes = static_cast<int64_t>(hn::Lanes(D()));
#pragma GCC unroll 2
    for (; i + lanes <= count; i += lanes) {
      const auto value = hn::LoadU(D(), from + i);
      const auto bits = hn::BitCast(words, value);
      const auto odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(words, 1));
      const auto rounded = hn::IfThenElse(hn::RebindMask(words, hn::Eq(value, value)),
                                          hn::Add(hn::Add(bits, hn::Set(words, 0x7fff)), odd),
                                          hn::Or(bits, hn::Set(words, 0x400000)));
      hn::StoreU(hn::DemoteTo(halves, hn::ShiftRight<16>(rounded)), halves,
                 reinterpret_cast<int16_t*>(to + i));
    }
  }
  for (; i < count; ++i) to[i] = Half(from[i]).x;
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
