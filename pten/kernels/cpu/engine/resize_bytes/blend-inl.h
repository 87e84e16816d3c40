// The inner loops of RowBlend. The last step of a row overlaps the one before, so there is no tail.
#include <algorithm>
#include <bit>

#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/resize_bytes/blend.h"
#include "pten/kernels/cpu/engine/resize_bytes/pairs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

inline constexpr int64_t kBlendStep = kVectorBytes;

inline int64_t BlendStep() { return kBlendStep; }

template <class Step>
HWY_INLINE void ForEachStep(int64_t size, const Step& step) {
  for (int64_t i = 0; i < size - kBlendStep; i += kBlendStep) step(i);
  step(size - kBlendStep);
}

#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128

inline constexpr int64_t kInt16Lanes = kVectorBytes / 2;

// Saturates.
template <class V>
HWY_INLINE void StoreBytes(V values, std::byte* out) {
  const hn::Rebind<uint8_t, hn::DFromV<V>> d;
  hn::StoreU(hn::DemoteTo(d, values), d, As<uint8_t>(out));
}

// `mix` gives values that a byte holds.
template <class Mix>
HWY_INLINE void BlendTwoRows(const BlendTaps& taps, int64_t size, std::byte* out, const Mix& mix) {
  const hn::ScalableTag<uint8_t> d;
  const int16_t* a = As<int16_t>(taps.rows[0]);
  const int16_t* b = As<int16_t>(taps.rows[1]);
  ForEachStep(size, [&](int64_t i) HWY_ATTR {
    const auto half = [&](int64_t j) HWY_ATTR {
      return hn::BitCast(d, mix(hn::LoadU(Int16s(), a + j), hn::LoadU(Int16s(), b + j)));
    };
    hn::StoreU(hn::ConcatEven(d, half(i + kInt16Lanes), half(i)), d, As<uint8_t>(out + i));
  });
}

inline void BlendOpenCVLinear(const BlendTaps& taps, int64_t size, std::byte* out) {
  const auto a_weight = hn::Set(Int16s(), static_cast<int16_t>(taps.weights[0]));
  const auto b_weight = hn::Set(Int16s(), static_cast<int16_t>(taps.weights[1]));
  const auto quarter = hn::Set(Int16s(), 1 << 13);  // The product is rounded half up.
  BlendTwoRows(taps, size, out, [&](auto a, auto b) HWY_ATTR {
    return hn::MulFixedPoint15(hn::Add(hn::MulHigh(a, a_weight), hn::MulHigh(b, b_weight)),
                               quarter);
  });
}

// Two weights that add up to 1 give a + (b - a) * t, which stays within 16 bits.
inline void Lerp(const BlendTaps& taps, int16_t t, int64_t size, std::byte* out) {
  const auto weight = hn::Set(Int16s(), t);
  BlendTwoRows(taps, size, out, [&](auto a, auto b) HWY_ATTR {
    return hn::Add(a, hn::MulFixedPoint15(hn::Sub(b, a), weight));
  });
}

template <bool kWide>
void BlendPairs(const BlendPlan& plan, const BlendTaps& taps, int64_t size, std::byte* out) {
  constexpr int64_t kParts = kWide ? 2 : 1;
  const Int16s d;
  const std::byte* const* rows = taps.rows;
  const int64_t rounds = CeilDiv(taps.count, 2);
  const int shift = plan.descale.shift;
  const auto bias = hn::Set(Int32s(), plan.descale.bias);
  WeightPair* pairs = plan.pairs.data();
  for (int64_t k = 0; k < rounds * kParts; ++k) {
    pairs[k] = WeightPair::Of(taps.weights + k / kParts * 2, kWide, k % kParts);
  }
  const auto spread = [&](int64_t k) HWY_ATTR {
    return hn::BitCast(d, hn::Set(Int32s(), std::bit_cast<int32_t>(pairs[k])));
  };

  ForEachStep(size, [&](int64_t i) HWY_ATTR {
    PairSum<kWide> sums[2][2];
    for (auto& halves : sums) halves[0].StartFrom(bias), halves[1].StartFrom(bias);
    int64_t round = 0;
    do {
      const auto low = spread(round * kParts);
      const auto high = kWide ? spread(round * kParts + 1) : low;
#pragma GCC unroll 2
      for (int64_t v = 0; v < 2; ++v) {
        const auto a = hn::LoadU(d, As<int16_t>(rows[2 * round]) + i + v * kInt16Lanes);
        const auto b = hn::LoadU(d, As<int16_t>(rows[2 * round + 1]) + i + v * kInt16Lanes);
        sums[v][0].Add(hn::InterleaveLower(d, a, b), low, high);
        sums[v][1].Add(hn::InterleaveUpper(d, a, b), low, high);
      }
    } while (++round < rounds);
    for (int64_t v = 0; v < 2; ++v) {
      StoreBytes(
          hn::ReorderDemote2To(d, sums[v][0].ShiftedRight(shift), sums[v][1].ShiftedRight(shift)),
          out + i + v * kInt16Lanes);
    }
  });
}

inline void BlendIntegers(const BlendPlan& plan, const BlendTaps& taps, int64_t size,
                          std::byte* out) {
  const int bits = plan.descale.shift;
  const float a = taps.weights[0];
  const float b = taps.weights[1];
  if (plan.arithmetic == funcs::ByteArithmetic::kBytePasses && taps.count <= 2 && bits <= 15 &&
      a > 0 && b >= 0 && a + b == static_cast<float>(1 << bits)) {
    return Lerp(taps, static_cast<int16_t>(static_cast<int>(b) << (15 - bits)), size, out);
  }
  (plan.is_wide ? BlendPairs<true> : BlendPairs<false>)(plan, taps, size, out);
}

inline void BlendFloats(const BlendPlan& plan, const BlendTaps& taps, int64_t size,
                        std::byte* out) {
  constexpr int64_t kLanes = kBlendStep / 4;
  const hn::ScalableTag<float> d;
  const auto scale = hn::Set(d, plan.area_scale);
  ForEachStep(size, [&](int64_t i) HWY_ATTR {
    hn::Vec<decltype(d)> sums[4] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
    for (int64_t k = 0; k < taps.count; ++k) {
      const auto weight = hn::Set(d, taps.weights[k]);
      const float* row = As<float>(taps.rows[k]) + i;
      for (int64_t v = 0; v < 4; ++v) {
        sums[v] = hn::Add(sums[v], hn::Mul(hn::LoadU(d, row + v * kLanes), weight));
      }
    }
    for (int64_t v = 0; v < 4; ++v) {
      StoreBytes(hn::NearestInt(hn::Mul(sums[v], scale)), out + i + v * kLanes);
    }
  });
}

#else

inline void BlendOpenCVLinear(const BlendTaps& taps, int64_t size, std::byte* out) {
  const int16_t* a = As<int16_t>(taps.rows[0]);
  const int16_t* b = As<int16_t>(taps.rows[1]);
  const auto a_weight = static_cast<int16_t>(taps.weights[0]);
  const auto b_weight = static_cast<int16_t>(taps.weights[1]);
  for (int64_t i = 0; i < size; ++i) {
    out[i] = std::byte{funcs::BlendOpenCVLinear(a[i], a_weight, b[i], b_weight)};
  }
}

template <class T, class Sum, class Finish>
void BlendPlainly(const BlendTaps& taps, int64_t size, std::byte* out, const Finish& finish) {
  ForEachStep(size, [&](int64_t i) {
    Sum sums[kBlendStep] = {};
    for (int64_t k = 0; k < taps.count; ++k) {
      const auto weight = static_cast<Sum>(taps.weights[k]);
      const T* row = As<T>(taps.rows[k]) + i;
      for (int64_t j = 0; j < kBlendStep; ++j) sums[j] += row[j] * weight;
    }
    for (int64_t j = 0; j < kBlendStep; ++j) out[i + j] = static_cast<std::byte>(finish(sums[j]));
  });
}

inline void BlendIntegers(const BlendPlan& plan, const BlendTaps& taps, int64_t size,
                          std::byte* out) {
  BlendPlainly<int16_t, int64_t>(taps, size, out, plan.descale);
}

inline void BlendFloats(const BlendPlan& plan, const BlendTaps& taps, int64_t size,
                        std::byte* out) {
  BlendPlainly<float, float>(taps, size, out,
                             [&](float sum) { return funcs::RoundToByte(sum * plan.area_scale); });
}

#endif

inline void Blend(const BlendPlan& plan, const BlendTaps& taps, int64_t size, std::byte* out) {
  using enum funcs::ByteArithmetic;
  if (plan.arithmetic == kOpenCVLinear) return BlendOpenCVLinear(taps, size, out);
  (plan.arithmetic == kOpenCVArea ? BlendFloats : BlendIntegers)(plan, taps, size, out);
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
