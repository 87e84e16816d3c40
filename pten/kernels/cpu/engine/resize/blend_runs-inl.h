// Every loop adds its taps in the same order, so a result does not depend on which one computed it.
// A run ends with a vector that overlaps the one before, and a shorter run takes narrower vectors.
#include <algorithm>

#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/float_pairs-inl.h"
#include "pten/kernels/cpu/engine/resize/blend_runs.h"
#include "pten/kernels/cpu/engine/streaming-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

template <class D>
inline constexpr auto kLanesOf = static_cast<int64_t>(hn::MaxLanes(D()));

template <class D>
inline constexpr bool kIsWhole = kLanesOf<D> == kLanesOf<hn::ScalableTag<hn::TFromD<D>>>;

template <class In, class Out>
inline constexpr bool kAreFloats = std::is_same_v<In, float>&& std::is_same_v<Out, float>;

// The taps of one output of a linear or cubic filter, whose addresses and weights fit in registers.
template <int kTaps, class In, class D>
class FewTaps {
 public:
  HWY_INLINE FewTaps(const Tap<hn::TFromD<D>>* taps, const Patch& row) {
#pragma GCC unroll 4
    for (int k = 0; k < kTaps; ++k) {
      in_[k] = As<In>(row.at(0, taps[k].source));
      weights_[k] = hn::Set(D(), taps[k].weight);
    }
  }

  HWY_INLINE hn::Vec<D> SumAt(int64_t i) const {
    auto sum = hn::Mul(weights_[0], LoadWidened(D(), in_[0] + i));
#pragma GCC unroll 4
    for (int k = 1; k < kTaps; ++k)
      sum = hn::MulAdd(weights_[k], LoadWidened(D(), in_[k] + i), sum);
    return sum;
  }

  template <int64_t kCount>
  HWY_INLINE void PrefetchAt(int64_t i, int64_t ahead) const {
#pragma GCC unroll 4
    for (int k = 0; k < kTaps; ++k) Prefetch(in_[k] + i, ahead, kCount);
  }

 private:
  const In* in_[kTaps];
  hn::Vec<D> weights_[kTaps];
};

// Calls `blend(taps, out)` for each output of each row.
template <int kTaps, class In, class Out, class D, class T, class Blend>
HWY_INLINE void ForEachOutput(const TapTable<T>& table, const Runs& runs, const Blend& blend) {
  const Tap<T>* const end = table.end();
  const int64_t stride = runs.to.col_stride;
  for (int64_t row = 0; row < runs.rows; ++row) {
    const Patch from = runs.from.Sub(row, 0);
    std::byte* out = runs.to.at(row);
    for (const Tap<T>* taps = table.begin(); taps != end; taps += kTaps, out += stride) {
      blend(FewTaps<kTaps, In, D>(taps, from), As<Out>(out));
    }
  }
}

// For runs of at most `kVectors`, where a loop would cost more than its body.
template <int kTaps, int kVectors, class D>
HWY_NOINLINE void BlendShortRuns(const TapTable<float>& table, const Runs& runs) {
  constexpr int64_t kLanes = kLanesOf<D>;
  const int64_t last = runs.length - kLanes;
  const int64_t ahead = runs.ahead.writes;
  ForEachOutput<kTaps, float, float, D>(table, runs, [&](const auto& taps, float* out) HWY_ATTR {
    if constexpr (kIsWhole<D>) Prefetch(out, ahead, kVectors * kLanes);
#pragma GCC unroll 4
    for (int64_t i = 0; i < (kVectors - 1) * kLanes; i += kLanes) {
      hn::StoreU(taps.SumAt(i), D(), out + i);
    }
    hn::StoreU(taps.SumAt(last), D(), out + last);
  });
}

template <int kTaps, class In, class Out, class D, bool kReadsAhead, class T = hn::TFromD<D>>
HWY_NOINLINE void BlendLongRuns(const TapTable<T>& table, const Runs& runs) {
  constexpr int64_t kLanes = kLanesOf<D>;
  const int64_t length = runs.length;
  const Lookahead ahead = runs.ahead;
  ForEachOutput<kTaps, In, Out, D>(table, runs, [&](const auto& taps, Out* out) HWY_ATTR {
    const auto blend_two = [&](int64_t i) HWY_ATTR {
      StoreTwoInOrder({taps.SumAt(i), taps.SumAt(i + kLanes)}, D(), out + i);
    };
    int64_t i = 0;
    for (; i + 4 * kLanes <= length; i += 4 * kLanes) {
      if constexpr (kReadsAhead) taps.template PrefetchAt<4 * kLanes>(i, ahead.reads);
      Prefetch(out + i, ahead.writes, 4 * kLanes);
      blend_two(i);
      blend_two(i + 2 * kLanes);
    }
    if (i == length) return;
    if (i + 2 * kLanes <= length) {
      Prefetch(out + i, ahead.writes, 2 * kLanes);
      blend_two(i);
      i += 2 * kLanes;
    }
    Prefetch(out + i, ahead.writes, 2 * kLanes);
    if (i + kLanes < length) StoreNarrowed(taps.SumAt(i), D(), out + i);
    if (i < length) StoreNarrowed(taps.SumAt(length - kLanes), D(), out + length - kLanes);
  });
}

template <int kTaps, class Out, class D>
HWY_NOINLINE void StreamRuns(const TapTable<float>& table, const Runs& runs) {
  constexpr int64_t kLanes = kLanesOf<D>;
  constexpr int64_t kSize = sizeof(Out);
  const int64_t length = runs.length;
  // The last line takes ordinary stores, unless it is whole.
  const std::byte* end = runs.to.at(runs.rows - 1, table.outputs - 1) + length * kSize;
  if (BytesToCacheLine(end) != 0) Prefetch(end, 0);
  RunStreamer streamer;
  ForEachOutput<kTaps, float, Out, D>(table, runs, [&](const auto& taps, Out* out) HWY_ATTR {
    streamer.Write(out, length, [&](int64_t first, Out* line) HWY_ATTR {
#pragma GCC unroll 4
      for (int64_t i = 0; i < kCacheLine / kSize; i += kIsHalf<Out> ? 2 * kLanes : kLanes) {
        if constexpr (kIsHalf<Out>) {
          StoreTwoInOrder({taps.SumAt(first + i), taps.SumAt(first + i + kLanes)}, D(), line + i);
        } else {
          hn::StoreU(taps.SumAt(first + i), D(), line + i);
        }
      }
    });
  });
  streamer.Finish();
}

// `kCount` vectors of one output from element `first` on, whose sums hide each other's latency.
template <int kCount, class In, class D, class T, class Out>
HWY_INLINE void BlendVectors(D d, Patch from, const Tap<T>* taps, int64_t count, int64_t first,
                             int64_t run, int64_t ahead, Out* out) {
  int64_t at[kCount];
  for (int i = 0; i < kCount; ++i) at[i] = std::min(first + i * kLanesOf<D>, run - kLanesOf<D>);
  hn::Vec<D> totals[kCount];
  for (int i = 0; i < kCount; ++i) totals[i] = hn::Set(d, T{-0.0});
  for (int64_t k = 0; k < count;) {
    hn::Vec<D> sums[kCount];
    for (int i = 0; i < kCount; ++i) sums[i] = hn::Set(d, T{-0.0});
    for (const int64_t end = std::min(k + kMaxTapsInARow, count); k < end; ++k) {
      const In* in = As<In>(from.at(0, taps[k].source));
      const auto weight = hn::Set(d, taps[k].weight);
      if (kCount == 4 && ahead != 0) Prefetch(in + first, ahead, kCount * kLanesOf<D>);
#pragma GCC unroll 4
      for (int i = 0; i < kCount; ++i) {
        sums[i] = hn::MulAdd(weight, LoadWidened(d, in + at[i]), sums[i]);
      }
    }
    for (int i = 0; i < kCount; ++i) totals[i] = hn::Add(totals[i], sums[i]);
  }
#pragma GCC unroll 4
  for (int i = 0; i < kCount; ++i) StoreNarrowed(totals[i], d, out + at[i]);
}

template <class In, class Out, class D, class T = hn::TFromD<D>>
HWY_NOINLINE void BlendAnyTaps(const TapTable<T>& table, const Runs& runs) {
  constexpr int64_t kLanes = kLanesOf<D>;
  constexpr int kAtTheEnd = kLanes > 1 ? 2 : 1;
  const int64_t length = runs.length;
  const int64_t ahead = runs.ahead.reads;
  for (int64_t row = 0; row < runs.rows; ++row) {
    const Patch in = runs.from.Sub(row, 0);
    for (int64_t j = 0; j < table.outputs; ++j) {
      Out* const out = As<Out>(runs.to.at(row, j));
      int64_t i = 0;
      if constexpr (kIsWhole<D>) {
        for (; i + 2 * kLanes < length; i += 4 * kLanes) {
          BlendVectors<4, In>(D(), in, table.of(j), table.each, i, length, ahead, out);
        }
      }
      for (; i < length; i += kAtTheEnd * kLanes) {
        BlendVectors<kAtTheEnd, In>(D(), in, table.of(j), table.each, i, length, ahead, out);
      }
    }
  }
}

template <int kTaps, class In, class Out, class D, class T = hn::TFromD<D>>
void BlendFewTaps(const TapTable<T>& table, const Runs& runs) {
  constexpr int64_t kLanes = kLanesOf<D>;
  if constexpr (kAreFloats<In, Out>) {
    if (runs.length == kLanes) return BlendShortRuns<kTaps, 1, D>(table, runs);
    if constexpr (kLanes > 1) {
      if (runs.length <= 2 * kLanes) return BlendShortRuns<kTaps, 2, D>(table, runs);
    }
  }
  if constexpr (kIsWhole<D>) {
    if constexpr (kAreFloats<In, Out> && kTaps == 2) {
      if (CeilDiv(runs.length, kLanes) == 4) return BlendShortRuns<kTaps, 4, D>(table, runs);
    }
    if constexpr (kAreFloats<In, Out>) {
      if (runs.ahead.reads != 0) return BlendLongRuns<kTaps, In, Out, D, true>(table, runs);
    }
    BlendLongRuns<kTaps, In, Out, D, kIsHalf<In>>(table, runs);
  }
}

// The rarer dtypes are not worth the code for every width and number of taps.
template <class In, class Out, class D, class T = hn::TFromD<D>>
void BlendWith(const TapTable<T>& table, const Runs& runs) {
  if constexpr (kLanesOf<D> != 1) {
    using Few = hn::CappedTag<T, (kLanesOf<D> > 4 ? 4 : 1)>;
    using Narrower = std::conditional_t<kAreFloats<In, Out>, hn::Half<D>, Few>;
    if (runs.length < kLanesOf<D>) return BlendWith<In, Out, Narrower>(table, runs);
  }
  if constexpr (kAreFloats<In, Out> || (kHasVectors && kIsWhole<D>)) {
    if (table.each == 1) return BlendFewTaps<1, In, Out, D>(table, runs);
    if (table.each == 2) return BlendFewTaps<2, In, Out, D>(table, runs);
    if (table.each == 4) return BlendFewTaps<4, In, Out, D>(table, runs);
  }
  BlendAnyTaps<In, Out, D>(table, runs);
}

template <class Out, class D>
void BlendPastCache(const TapTable<float>& table, const Runs& runs) {
  const int64_t bytes = runs.length * int64_t{sizeof(Out)};
  const int64_t adjacent = runs.to.col_stride == bytes ? table.outputs : 1;
  if constexpr (kHasVectors) {
    if (bytes >= kCacheLine && Streamer::Suits(runs.to.data, adjacent * bytes)) {
      if (table.each == 2) return StreamRuns<2, Out, D>(table, runs);
      if (table.each == 4) return StreamRuns<4, Out, D>(table, runs);
    }
  }
  BlendWith<float, Out, D>(table, runs);
}

template <class T, class D = hn::ScalableTag<T>>
BlendRuns<T> RunLoopFor(DataType from, DataType to, bool may_stream) {
  if constexpr (std::is_same_v<T, float>) {
    if (from == DataType::FLOAT16) return BlendWith<float16, T, D>;
    if (from == DataType::BFLOAT16) return BlendWith<bfloat16, T, D>;
    if (to == DataType::FLOAT16) {
      return may_stream ? BlendPastCache<float16, D> : BlendWith<T, float16, D>;
    }
    if (to == DataType::BFLOAT16) {
      return may_stream ? BlendPastCache<bfloat16, D> : BlendWith<T, bfloat16, D>;
    }
    if (may_stream) return BlendPastCache<T, D>;
  }
  return BlendWith<T, T, D>;
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
