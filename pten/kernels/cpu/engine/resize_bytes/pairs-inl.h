// Sums of int16 pixels times int16 weights, two taps at a time.
#if defined(PTEN_RESIZE_BYTES_PAIRS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PTEN_RESIZE_BYTES_PAIRS_INL_H
#undef PTEN_RESIZE_BYTES_PAIRS_INL_H
#else
#define PTEN_RESIZE_BYTES_PAIRS_INL_H
#endif

#include "pten/kernels/byte_tap_table.h"
#include "pten/kernels/cpu/engine/bytes-inl.h"

#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128
HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

using Int16s = hn::ScalableTag<int16_t>;
using Int32s = hn::ScalableTag<int32_t>;

template <bool kWide>
class PairSum {
 public:
  HWY_INLINE PairSum() : low_(hn::Zero(Int32s())), high_(low_) {}

  HWY_INLINE void StartFrom(hn::Vec<Int32s> bias) { low_ = bias; }

  // `low` and `high` hold the two parts of WeightPairs.
  HWY_INLINE void Add(hn::Vec<Int16s> pixels, hn::Vec<Int16s> low, hn::Vec<Int16s> high) {
    low_ = MulAdd(pixels, low, low_);
    if constexpr (kWide) high_ = MulAdd(pixels, high, high_);
  }

  HWY_INLINE hn::Vec<Int32s> ShiftedRight(int bits) const {
    return hn::ShiftRightSame(
        kWide ? hn::Add(low_, hn::ShiftLeft<funcs::kLowWeightBits>(high_)) : low_, bits);
  }

 private:
  static HWY_INLINE hn::Vec<Int32s> MulAdd(hn::Vec<Int16s> a, hn::Vec<Int16s> b,
                                           hn::Vec<Int32s> sum) {
    auto rest = hn::Zero(Int32s());
    const auto some = hn::ReorderWidenMulAccumulate(Int32s(), a, b, hn::Zero(Int32s()), rest);
    return hn::Add(sum, hn::RearrangeToOddPlusEven(some, rest));
  }

  hn::Vec<Int32s> low_;
  hn::Vec<Int32s> high_;
};

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
