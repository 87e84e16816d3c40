// The exponential, and the functions that are made of it.
#if defined(PTEN_MATH_EXPONENTIALS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PTEN_MATH_EXPONENTIALS_INL_H
#undef PTEN_MATH_EXPONENTIALS_INL_H
#else
#define PTEN_MATH_EXPONENTIALS_INL_H
#endif

#include "pten/kernels/cpu/engine/math/lanes-inl.h"
#include "pten/kernels/funcs/math.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

template <FloatLanes D, class V>
HWY_INLINE V Vectorized(funcs::Exp /*functor*/, D d, V x) {
  return Exp(d, x);
}

// Both terms of the fraction are 2^64 times too large, so that only the division can give a
// denormal.
template <FloatLanes D, class V>
HWY_INLINE V Vectorized(funcs::Sigmoid /*functor*/, D d, V x) {
  using T = hn::TFromD<D>;
  const V negative = hn::Or(x, hn::SignBit(d));
  const SplitExp split(d, negative, kExponentBias<T> + 64);
  const V power = split.Power(d);
  const V e = hn::IfThenZeroElse(negative < hn::Set(d, kExpUnderflow<T>),
                                 hn::MulAdd(split.excess, power, power));
  const V one = hn::Set(d, 0x1p64);
  return hn::IfNegativeThenElse(x, e, one) / (e + one);
}

// m / (m + 2), where m = e^2x - 1 is found without cancellation. From 20 on, that rounds to 1.
template <FloatLanes D, class V>
HWY_INLINE V Vectorized(funcs::Tanh /*functor*/, D d, V x) {
  const V magnitude = AtMost(hn::Set(d, 20), hn::Abs(x));
  const SplitExp split(d, magnitude + magnitude, kExponentBias<hn::TFromD<D>>);
  const V power = split.Power(d);
  const V m = hn::MulAdd(split.excess, power, power - hn::Set(d, 1));
  return hn::CopySignToAbs(m / (m + hn::Set(d, 2)), x);
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
