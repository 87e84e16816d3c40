#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/cpu/engine/resize/blend_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

template <class T>
int64_t VectorLanes() {
  return static_cast<int64_t>(hn::Lanes(hn::ScalableTag<T>()));
}

inline constexpr int kMostWindowVectors = HWY_TARGET == HWY_AVX3 ? 2 : 1;
inline int64_t MostWindowVectors() { return kMostWindowVectors; }

// Highway 1.0.3 has no lookup in two vectors.
template <int kVectors, class D, class Indices>
HWY_INLINE hn::Vec<D> LookUp(D d, const hn::Vec<D>* window, Indices indices) {
#if HWY_TARGET == HWY_AVX3
  if constexpr (kVectors == 2 && std::is_same_v<hn::TFromD<D>, float>) {
    return {_mm512_permutex2var_ps(window[0].raw, indices.raw, window[1].raw)};
  } else if constexpr (kVectors == 2) {
    return {_mm512_permutex2var_pd(window[0].raw, indices.raw, window[1].raw)};
  }
#endif
  return hn::TableLookupLanes(window[0], hn::IndicesFromVec(d, indices));
}

// `kTaps` is 0 for any number.
template <class T, int kTaps, int kVectors, bool kShared, int kRows>
HWY_INLINE void RunSteps(const LaneTable<T>& table, Patch from, Patch to, Lookahead ahead) {
  const hn::ScalableTag<T> d;
  const hn::RebindToSigned<decltype(d)> integers;
  const size_t lanes = hn::Lanes(d);
  const int64_t taps = kTaps > 0 ? kTaps : table.taps;
  const int64_t* window_start = table.windows.data();
  const T* operands = table.operands.data();
  for (const int64_t target : table.targets.first(static_cast<size_t>(table.steps))) {
    hn::Vec<decltype(d)> windows[kRows][kVectors];
    hn::Vec<decltype(d)> sums[kRows];
    const auto add_tap = [&](bool is_first) HWY_ATTR {
      const bool loads = is_first || !kShared;
      const auto indices = hn::BitCast(integers, hn::LoadU(d, operands));
      const auto weight = hn::LoadU(d, operands + lanes);
#pragma GCC unroll 4
      for (int row = 0; row < kRows; ++row) {
        for (size_t i = 0; loads && i < kVectors; ++i) {
          windows[row][i] = hn::LoadU(d, As<T>(from.at(row)) + *window_start + i * lanes);
        }
        if (is_first && ahead.reads != 0) {
          Prefetch(As<T>(from.at(row)) + *window_start, ahead.reads, kVectors * hn::MaxLanes(d));
        }
        const auto value = LookUp<kVectors>(d, windows[row], indices);
        sums[row] = is_first ? hn::Mul(weight, value) : hn::MulAdd(weight, value, sums[row]);
      }
      window_start += loads;
      operands += 2 * lanes;
    };
    add_tap(true);
#pragma GCC unroll 3
    for (int64_t k = 1; k < taps; ++k) add_tap(false);
#pragma GCC unroll 4
    for (int row = 0; row < kRows; ++row) {
      T* const out = As<T>(to.at(row)) + target;
      Prefetch(out, ahead.writes);
      hn::StoreU(sums[row], d, out);
    }
  }
}

template <class T, int kTaps, int kVectors, bool kShared>
void RunRows(const LaneTable<T>& table, Patch from, Patch to, int64_t rows, Lookahead ahead) {
  int64_t row = 0;
  for (; row + kRowsAtOnce <= rows; row += kRowsAtOnce) {
    RunSteps<T, kTaps, kVectors, kShared, kRowsAtOnce>(table, from.Sub(row, 0), to.Sub(row, 0),
                                                       ahead);
  }
  for (; row < rows; ++row) {
    RunSteps<T, kTaps, kVectors, kShared, 1>(table, from.Sub(row, 0), to.Sub(row, 0), ahead);
  }
}

template <class T, int kVectors>
typename BlendLanes<T>::Loop LoopOfWidth(int64_t taps, bool is_shared) {
  if constexpr (std::is_same_v<T, float>) {
    if (taps == 2)
      return is_shared ? RunRows<T, 2, kVectors, true> : RunRows<T, 2, kVectors, false>;
    if (taps == 4 && is_shared) return RunRows<T, 4, kVectors, true>;
  }
  return is_shared ? RunRows<T, 0, kVectors, true> : RunRows<T, 0, kVectors, false>;
}

template <class T>
typename BlendLanes<T>::Loop LaneLoopFor(int64_t taps, LaneWindows windows) {
  // With one lane, no pixel is smaller than a vector.
  if constexpr (HWY_TARGET == HWY_SCALAR) {
    return nullptr;
  } else {
    return windows.vectors == 1 ? LoopOfWidth<T, 1>(taps, windows.is_shared)
                                : LoopOfWidth<T, kMostWindowVectors>(taps, windows.is_shared);
  }
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
