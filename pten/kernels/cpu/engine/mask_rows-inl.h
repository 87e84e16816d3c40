// The inner loop of `paste_masks`.
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/funcs/paste_masks.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// `Out` is `T`, or uint8_t for whether a value is above the threshold.
template <class T, class Out>
void MixRows(const T* upper, const T* lower, T fraction, T threshold, std::byte* to,
             int64_t count) {
  const auto mix = [&](int64_t begin, int64_t size) HWY_ATTR {
#pragma omp simd
    for (int64_t i = begin; i < begin + size; ++i) {
      const T value = funcs::Mix(upper[i], lower[i], fraction);
      As<Out>(to)[i] = static_cast<Out>(std::is_same_v<Out, T> ? value : value > threshold);
    }
  };
  // The last block overlaps the one before, so that a row has no tail.
  constexpr int64_t kBlock = kVectorBytes / sizeof(Out);
  if (count < kBlock) return mix(0, count);
  mix(0, count / kBlock * kBlock);
  mix(count - kBlock, kBlock);
}

template <class T>
auto* RowMixer(bool has_threshold) {
  return has_threshold ? MixRows<T, uint8_t> : MixRows<T, T>;
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
