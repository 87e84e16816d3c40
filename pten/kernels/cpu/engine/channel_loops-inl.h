// The inner loops of `normalize`. Every path gives the bits of funcs::ChannelMap.
#include <type_traits>

#include "pten/kernels/cpu/engine/blocks-inl.h"
#include "pten/kernels/cpu/engine/channel_loops.h"
#include "pten/kernels/cpu/engine/float_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// Float64 on either side is rare, and is left to the compiler.
template <class In, class Out>
inline constexpr bool kMapsVectors = kHasVectors && sizeof(In) <= 4 && sizeof(Out) <= 4;

// The pixels from `from` on, over `divisor`. Two divisions would set the pace. So a byte, whose
// quotient can neither overflow nor underflow, is multiplied by the inverse, and corrected by the
// exact remainder. That rounds as the division does.
template <class D, class In>
HWY_INLINE hn::Vec<D> LoadQuotients(D d, const In* from, hn::Vec<D> divisor, hn::Vec<D> inverse) {
  if constexpr (std::is_same_v<In, uint8_t>) {
    const auto bytes = hn::LoadU(hn::Rebind<uint8_t, D>(), from);
    const auto pixels = hn::ConvertTo(d, hn::PromoteTo(hn::RebindToSigned<D>(), bytes));
    const auto estimate = hn::Mul(pixels, inverse);
    return hn::MulAdd(hn::NegMulAdd(estimate, divisor, pixels), inverse, estimate);
  } else {
    return hn::Div(LoadWidened(d, from), divisor);
  }
}

template <class In, class Out>
void MapChannel(const funcs::ChannelMap<double>& exact, const std::byte* from, std::byte* to,
                int64_t count) {
  using T = ComputeType<Out>;
  const funcs::ChannelMap<T> map = exact.As<T>();
  const In* HWY_RESTRICT pixels = As<In>(from);
  Out* HWY_RESTRICT out = As<Out>(to);
  if constexpr (kMapsVectors<In, Out>) {
    constexpr int64_t kLanes = kVectorBytes / 4;
    const hn::ScalableTag<float> d;
    const auto divisor = hn::Set(d, map.divisor);
    const auto inverse = hn::Set(d, 1 / map.divisor);
    const auto mean = hn::Set(d, map.mean);
    const auto deviation = hn::Set(d, map.deviation);
    if (count >= kLanes) {
      return ForEachBlock<sizeof(Out), kLanes>(to, count, [&](int64_t i) HWY_ATTR {
        Prefetch(out + i, kStoreAhead);
        const auto scaled = LoadQuotients(d, pixels + i, divisor, inverse);
        StoreNarrowed(hn::Div(hn::Sub(scaled, mean), deviation), d, out + i);
      });
    }
  }
  for (int64_t i = 0; i < count; ++i) out[i] = static_cast<Out>(map(static_cast<T>(pixels[i])));
}

template <class In>
ChannelLoop ChannelLoopFrom(DataType to) {
  if (to == DataType::FLOAT16) return MapChannel<In, float16>;
  if (to == DataType::BFLOAT16) return MapChannel<In, bfloat16>;
  return to == DataType::FLOAT32 ? MapChannel<In, float> : MapChannel<In, double>;
}

inline ChannelLoop PickChannelLoop(DataType from, DataType to) {
  if (from == DataType::UINT8) return ChannelLoopFrom<uint8_t>(to);
  if (from == DataType::FLOAT16) return ChannelLoopFrom<float16>(to);
  if (from == DataType::BFLOAT16) return ChannelLoopFrom<bfloat16>(to);
  return from == DataType::FLOAT32 ? ChannelLoopFrom<float>(to) : ChannelLoopFrom<double>(to);
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
