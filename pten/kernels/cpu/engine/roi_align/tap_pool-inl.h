// The inner loops of TapPool.
#include <algorithm>

#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/cpu/engine/float_lanes-inl.h"
#include "pten/kernels/cpu/engine/roi_align/tap_pool.h"
#include "pten/kernels/cpu/engine/streaming-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

template <bool kMax, class V>
HWY_INLINE V TakeIn(V pooled, V weight, V value) {
  if constexpr (kMax) {
    const V term = hn::Mul(weight, value);
    return hn::IfThenElse(hn::Or(hn::Gt(term, pooled), hn::IsNaN(term)), term, pooled);
  } else {
    return hn::MulAdd(weight, value, pooled);
  }
}

// Works in steps of kVectors, which a run must hold. Its last step overlaps the one before.
template <class Source, bool kMax, int64_t kVectors, class D>
class BinLoop {
 public:
  using T = hn::TFromD<D>;
  using V = hn::Vec<D>;

  static HWY_NOINLINE void Run(std::span<const Bin<T>> bins, const Patch& source,
                               const Patch& target, PackedRuns runs) {
    const Patch from = source.Sub(0, 0);
    Patch to = target.Sub(0, 0);
    for (const Bin<T>& bin : bins) {
      const bool done = SumExactly<3>(bin, from, to, runs) || SumExactly<2>(bin, from, to, runs) ||
                        SumExactly<4>(bin, from, to, runs) || SumExactly<5>(bin, from, to, runs);
      if (!done) PoolAny(bin, from, to, runs);
      to = to.Sub(1, 0);
    }
  }

 private:
  static constexpr auto kLanes = static_cast<int64_t>(hn::MaxLanes(D()));
  static constexpr int64_t kStep = kVectors * kLanes;

  // The usual loops get a version for each usual number of taps.
  static constexpr bool kUnrolls = !kMax && kHasVectors && std::is_same_v<D, hn::ScalableTag<T>>;

  static HWY_INLINE void PoolAny(const Bin<T> bin, Patch from, Patch to, PackedRuns runs) {
    const D d;
    for (int64_t col = 0; col < runs.cols; ++col) {
      for (int64_t i = 0, last = runs.length - kStep;; i = std::min(i + kStep, last)) {
        V pooled[kVectors];
        for (V& vector : pooled) vector = hn::Set(d, bin.initial);
        for (const BinTap<T>& tap : bin.taps()) {
          const Source* values = As<Source>(from.at(tap.row, col)) + i;
          const V weight = hn::Set(d, tap.weight);
          for (int64_t v = 0; v < kVectors; ++v) {
            pooled[v] = TakeIn<kMax>(pooled[v], weight, LoadWidened(d, values + v * kLanes));
          }
        }
        for (int64_t v = 0; v < kVectors; ++v) {
          hn::StoreU(pooled[v], d, As<T>(to.at(0, col)) + i + v * kLanes);
        }
        if (i == last) break;
      }
    }
  }

  // With a fixed count, the weights and addresses stay in registers.
  template <int kTaps>
  static HWY_INLINE bool SumExactly(const Bin<T>& bin, Patch from, Patch to, PackedRuns runs) {
    if (!kUnrolls || bin.tap_count != kTaps) return false;
    const D d;
    const std::byte* rows[kTaps];
    V weights[kTaps];
    for (int t = 0; t < kTaps; ++t) {
      rows[t] = from.at(bin.first_tap[t].row);
      weights[t] = hn::Set(d, bin.first_tap[t].weight);
    }
    const auto step = [&](int64_t offset, std::byte* target) HWY_ATTR {
      for (int64_t v = 0; v < kStep; v += kLanes) {
        V sum = hn::Zero(d);
        for (int t = 0; t < kTaps; ++t) {
          sum = hn::MulAdd(weights[t], LoadWidened(d, As<Source>(rows[t] + offset) + v), sum);
        }
        hn::StoreU(sum, d, As<T>(target) + v);
      }
    };
    if (runs.length == kStep) {
      for (int64_t col = 0; col < runs.cols; ++col) step(col * from.col_stride, to.at(0, col));
      return true;
    }
    for (int64_t col = 0; col < runs.cols; ++col) {
      const auto step_at = [&](int64_t i) HWY_ATTR {
        step(col * from.col_stride + i * int64_t{sizeof(Source)},
             to.at(0, col) + i * int64_t{sizeof(T)});
      };
      for (int64_t i = 0; i < runs.length - kStep; i += kStep) step_at(i);
      step_at(runs.length - kStep);
    }
    return true;
  }
};

template <class Source, bool kMax, class T = ComputeType<Source>>
void PoolBins(std::span<const Bin<T>> bins, const Patch& from, const Patch& to, PackedRuns runs) {
  using Wide = hn::ScalableTag<T>;
  using Narrow = hn::CappedTag<T, 16 / sizeof(T)>;
  const auto holds = [&](size_t lanes) { return runs.length >= static_cast<int64_t>(lanes); };
  constexpr size_t kLanes = hn::MaxLanes(Wide());
  constexpr size_t kNarrowLanes = hn::MaxLanes(Narrow());
  if (holds(2 * kLanes)) return BinLoop<Source, kMax, 2, Wide>::Run(bins, from, to, runs);
  if (holds(kLanes)) return BinLoop<Source, kMax, 1, Wide>::Run(bins, from, to, runs);
  if (holds(kNarrowLanes)) return BinLoop<Source, kMax, 1, Narrow>::Run(bins, from, to, runs);
  BinLoop<Source, kMax, 1, hn::CappedTag<T, 1>>::Run(bins, from, to, runs);
}

template <class Source>
void SumBins(std::span<const Bin<ComputeType<Source>>> bins, const Patch& from, const Patch& to,
             PackedRuns runs) {
  PoolBins<Source, false>(bins, from, to, runs);
}

template <class Source>
void MaxBins(std::span<const Bin<ComputeType<Source>>> bins, const Patch& from, const Patch& to,
             PackedRuns runs) {
  PoolBins<Source, true>(bins, from, to, runs);
}

inline void StoreRows(const Patch& from, const Patch& to, int64_t rows, int64_t bytes) {
  for (int64_t row = 0; row < rows; ++row) MoveRun(from.at(row), to.at(row), bytes);
}

inline void StreamRows(const Patch& from, const Patch& to, int64_t rows, int64_t bytes) {
  if (bytes < kCacheLine) return StoreRows(from, to, rows, bytes);
  for (int64_t row = 0; row < rows; ++row) StreamRun(from.at(row), to.at(row), bytes);
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
