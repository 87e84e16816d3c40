// e^x on vectors of float or double, for every target. Highway's own is wrong for NaN and wherever
// the result overflows.
#if defined(PTEN_EXP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PTEN_EXP_INL_H
#undef PTEN_EXP_INL_H
#else
#define PTEN_EXP_INL_H
#endif

#include <hwy/highway.h>

#include <limits>
#include <numbers>
#include <type_traits>

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
inline constexpr int kMantissaBits = std::numeric_limits<T>::digits - 1;
template <class T>
inline constexpr int kExponentBias = std::numeric_limits<T>::max_exponent - 1;

// Adding this rounds a number to an integer, which is then in the low bits of the sum.
template <class T>
inline constexpr T kRounder = T(1.5) / std::numeric_limits<T>::epsilon();

// ln 2 in two parts. The first is so short that its product with any exponent is exact.
template <class T>
inline constexpr T kLn2High = std::is_same_v<T, float> ? 0x1.62e4p-1 : 0x1.62e42fefa4p-1;
template <class T>
inline constexpr T kLn2Low = std::is_same_v<T, float> ? 0x1.7f7d1cp-20 : -0x1.8432a1b0e2634p-43;

// Below the first, e^x rounds to 0. At the second it has overflowed.
template <class T>
inline constexpr T kExpUnderflow = std::is_same_v<T, float> ? -104 : -746;
template <class T>
inline constexpr T kExpOverflow = std::is_same_v<T, float> ? 89 : 710;

// The lesser of the two, and NaN if `x` is. Only x86's instruction does that by itself.
template <class V>
HWY_INLINE V AtMost(V limit, V x) {
  if constexpr (HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3) return hn::Min(limit, x);
  return hn::IfThenElse(x > limit, limit, x);
}

// c0 + c1 x + ..., two terms at a time, which halves the chain of dependent operations.
template <class D, class V, class T, class... Rest>
HWY_INLINE V Polynomial(D d, V x, T c0, T c1, Rest... rest) {
  const V pair = hn::MulAdd(x, hn::Set(d, c1), hn::Set(d, c0));
  if constexpr (sizeof...(rest) == 0) {
    return pair;
  } else if constexpr (sizeof...(rest) == 1) {
    return hn::MulAdd(x * x, hn::Set(d, rest...), pair);
  } else {
    return hn::MulAdd(x * x, Polynomial(d, x, rest...), pair);
  }
}

// (e^r - 1 - r) / r^2 for |r| <= ln 2 / 2. These are minimax fits, which leave e^r with a relative
// error of 2^-28 and 2^-57.
template <class D, class V>
HWY_INLINE V ExpTail(D d, V r) {
  if constexpr (std::is_same_v<hn::TFromD<D>, float>) {
    return Polynomial(d, r, 0x1.fffffcp-2F, 0x1.555492p-3F, 0x1.5558b6p-5F, 0x1.1239a2p-7F,
                      0x1.6a4732p-10F);
  } else {
    return Polynomial(d, r, 0x1.000000000000ap-1, 0x1.5555555555505p-3, 0x1.555555555071dp-5,
                      0x1.1111111125bd6p-7, 0x1.6c16c18460b52p-10, 0x1.a01a0132b5a1dp-13,
                      0x1.a0199991d15e7p-16, 0x1.71df1609732c3p-19, 0x1.28add96026b9bp-22,
                      0x1.ad942bc4c8e9ap-26);
  }
}

// e^x as 2^n (1 + excess), where n is the integer nearest x / ln 2.
template <class D>
struct SplitExp {
  using T = hn::TFromD<D>;
  using V = hn::Vec<D>;

  HWY_INLINE SplitExp(D d, V x, int bias) {
    const V n = Round(d, x, bias);
    const V r = hn::NegMulAdd(n, hn::Set(d, kLn2Low<T>), Reduce(d, x, n));
    excess = hn::MulAdd(r * r, ExpTail(d, r), r);
  }

  // For an argument with more bits than a T, of which `low` is the small part.
  HWY_INLINE SplitExp(D d, V x, V low, int bias) {
    const V n = Round(d, x, bias);
    const V r_high = Reduce(d, x, n);
    const V r_low = hn::NegMulAdd(n, hn::Set(d, kLn2Low<T>), low);
    const V r = r_high + r_low;
    excess = r_high + hn::MulAdd(r * r, ExpTail(d, r), r_low);
  }

  // The float whose exponent field is n + bias.
  HWY_INLINE V Power(D d) const {
    return hn::BitCast(d, hn::ShiftLeft<kMantissaBits<T>>(biased_n));
  }

  // e^x, given twice the usual bias. 2^n comes in two halves, so that only the last product can
  // overflow or round to a denormal.
  HWY_INLINE V Join(D d) const {
    const auto half = hn::ShiftLeft<kMantissaBits<T>>(hn::ShiftRight<1>(biased_n));
    const V first = hn::BitCast(d, half);
    const V second = hn::BitCast(d, hn::ShiftLeft<kMantissaBits<T>>(biased_n) - half);
    return hn::MulAdd(excess, first, first) * second;
  }

  hn::Vec<hn::RebindToUnsigned<D>> biased_n;  // In the low bits.
  V excess;

 private:
  HWY_INLINE V Round(D d, V x, int bias) {
    const V rounder = hn::Set(d, kRounder<T> + static_cast<T>(bias));
    const V sum = hn::MulAdd(x, hn::Set(d, std::numbers::log2e_v<T>), rounder);
    biased_n = hn::BitCast(hn::RebindToUnsigned<D>(), sum);
    return sum - rounder;
  }

  static HWY_INLINE V Reduce(D d, V x, V n) { return hn::NegMulAdd(n, hn::Set(d, kLn2High<T>), x); }
};

// About 1 ULP from the truth, for every x, without a branch.
template <class D>
HWY_INLINE hn::Vec<D> Exp(D d, hn::Vec<D> x) {
  using T = hn::TFromD<D>;
  const SplitExp split(d, AtMost(hn::Set(d, kExpOverflow<T>), x), 2 * kExponentBias<T>);
  return hn::IfThenZeroElse(x < hn::Set(d, kExpUnderflow<T>), split.Join(d));
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
