// Every loop adds its taps in the same order, so a result does not depend on which one computed it.
#include <hwy/cache_control.h>

#include <algorithm>
#include <bit>

#include "pten/kernels/cpu/engine/float_lanes-inl.h"
#include "pten/kernels/cpu/engine/resize/blend.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

inline int64_t FloatLanes() { return static_cast<int64_t>(hn::Lanes(hn::ScalableTag<float>())); }
inline int64_t DoubleLanes() { return static_cast<int64_t>(hn::Lanes(hn::ScalableTag<double>())); }

// Asks for the lines that a store will reach a page from now. The result is seldom in the cache.
HWY_INLINE void PrefetchForWriting(const void* out, int64_t bytes) {
  for (int64_t ahead = 4096; ahead < 4096 + bytes; ahead += kCacheLine) {
    __builtin_prefetch(std::bit_cast<const void*>(std::bit_cast<intptr_t>(out) + ahead), 1);
  }
}

// For linear and cubic filters, whose addresses and weights stay in registers.
template <int kTaps, bool kStreams, class Out, class D, class T = hn::TFromD<D>>
void BlendFewTaps(const BlendTable& table, Patch from, Patch to, int64_t rows, int64_t run) {
  const D d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  const int64_t steps = table.steps;
  for (int64_t row = 0; row < rows; ++row) {
    const int64_t* sources = table.sources.data();
    const auto* weights = reinterpret_cast<const T*>(table.operands.data());
    for (int64_t j = 0; j < steps; ++j) {
      const T* in[kTaps];
      hn::Vec<D> weight[kTaps];
#pragma GCC unroll 4
      for (int k = 0; k < kTaps; ++k) {
        in[k] = reinterpret_cast<const T*>(from.at(row, *sources++));
        weight[k] = hn::Set(d, *weights++);
      }
      auto* out = reinterpret_cast<Out*>(to.at(row, j));
      const auto blend_at = [&](int64_t i) HWY_ATTR {
        auto sum = hn::Mul(weight[0], hn::LoadU(d, in[0] + i));
#pragma GCC unroll 4
        for (int k = 1; k < kTaps; ++k) sum = hn::MulAdd(weight[k], hn::LoadU(d, in[k] + i), sum);
        if constexpr (kStreams) {
          hn::Stream(sum, d, out + i);
        } else {
          StoreNarrowed(sum, d, out + i);
        }
      };
      int64_t i = 0;
      for (; i + 2 * lanes <= run; i += 2 * lanes) {
        if constexpr (!kStreams) PrefetchForWriting(out + i, 2 * lanes * int64_t{sizeof(Out)});
        blend_at(i);
        blend_at(i + lanes);
      }
      if (i + lanes < run) blend_at(i);
      if (i < run) blend_at(run - lanes);
    }
  }
  if constexpr (kStreams) hwy::FlushStream();
}

// `kCount` adjacent vectors of one output, whose sums hide each other's latency.
template <int kCount, class D, class T, class Out>
HWY_INLINE void BlendVectors(D d, Patch from, const int64_t* sources, const T* weights,
                             int64_t taps, int64_t first, Out* out) {
  const auto load = [&](int64_t k, size_t i) HWY_ATTR {
    return hn::LoadU(d, reinterpret_cast<const T*>(from.at(0, sources[k])) + first + i * Lanes(d));
  };
  hn::Vec<D> sums[kCount];
#pragma GCC unroll 4
  for (size_t i = 0; i < kCount; ++i) sums[i] = hn::Mul(hn::Set(d, weights[0]), load(0, i));
  for (int64_t k = 1; k < taps; ++k) {
    const auto weight = hn::Set(d, weights[k]);
#pragma GCC unroll 4
    for (size_t i = 0; i < kCount; ++i) sums[i] = hn::MulAdd(weight, load(k, i), sums[i]);
  }
#pragma GCC unroll 4
  for (size_t i = 0; i < kCount; ++i) StoreNarrowed(sums[i], d, out + first + i * hn::Lanes(d));
}

// A run ends with a vector that overlaps the one before. A shorter run takes narrower vectors.
template <class Out, class D, class T = hn::TFromD<D>>
void BlendAnyTaps(const BlendTable& table, Patch from, Patch to, int64_t rows, int64_t run) {
  const D d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  if constexpr (hn::MaxLanes(D()) > 1) {
    if (run < lanes) return BlendAnyTaps<Out, hn::Half<D>>(table, from, to, rows, run);
  }
  const int64_t taps = table.taps;
  const int64_t steps = table.steps;
  for (int64_t row = 0; row < rows; ++row) {
    const Patch in = from.Sub(row, 0);
    const int64_t* sources = table.sources.data();
    const auto* weights = reinterpret_cast<const T*>(table.operands.data());
    for (int64_t j = 0; j < steps; ++j, sources += taps, weights += taps) {
      auto* out = reinterpret_cast<Out*>(to.at(row, j));
      int64_t i = 0;
      if constexpr (std::is_same_v<D, hn::ScalableTag<T>>) {
        for (; i + 4 * lanes <= run; i += 4 * lanes) {
          BlendVectors<4>(d, in, sources, weights, taps, i, out);
        }
      }
      for (; i < run; i += lanes) {
        BlendVectors<1>(d, in, sources, weights, taps, HWY_MIN(i, run - lanes), out);
      }
    }
  }
}

template <class Out, class D = hn::ScalableTag<ComputeType<Out>>>
void BlendRuns(const BlendTable& table, Patch from, Patch to, int64_t rows, int64_t run) {
  auto* loop = BlendAnyTaps<Out, D>;
  if (run >= static_cast<int64_t>(hn::Lanes(D()))) {
    if (table.taps == 2) loop = BlendFewTaps<2, false, Out, D>;
    if (table.taps == 4) loop = BlendFewTaps<4, false, Out, D>;
  }
  if constexpr (std::is_same_v<Out, float>) {
    const int64_t edges = std::bit_cast<int64_t>(to.data) | to.row_stride | to.col_stride | run * 4;
    if (table.may_stream && edges % kCacheLine == 0) {
      if (table.taps == 2) loop = BlendFewTaps<2, true, Out, D>;
      if (table.taps == 4) loop = BlendFewTaps<4, true, Out, D>;
    }
  }
  loop(table, from, to, rows, run);
}

// The rows share the loads from the table. `kTaps` is 0 for any number.
template <class T, int kTaps, int kRows>
void RunSteps(const BlendTable& table, int64_t first, int64_t end, Patch from, Patch to) {
  const hn::ScalableTag<T> d;
  const size_t lanes = hn::Lanes(d);
  const int64_t taps = kTaps > 0 ? kTaps : table.taps;
  const int64_t* sources = table.sources.data() + first * taps;
  const auto* operands =
      reinterpret_cast<const T*>(table.operands.data()) + first * taps * 2 * lanes;
  for (const int64_t target : std::span(table.targets.data() + first, table.targets.data() + end)) {
    hn::Vec<decltype(d)> sums[kRows];
    const auto add_tap = [&](bool is_first) HWY_ATTR {
      const hn::RebindToSigned<decltype(d)> integers;
      const auto pattern = hn::IndicesFromVec(d, hn::BitCast(integers, hn::LoadU(d, operands)));
      const auto weight = hn::LoadU(d, operands + lanes);
#pragma GCC unroll 4
      for (int row = 0; row < kRows; ++row) {
        const auto window = hn::LoadU(d, reinterpret_cast<const T*>(from.at(row)) + *sources);
        const auto value = hn::TableLookupLanes(window, pattern);
        sums[row] = is_first ? hn::Mul(weight, value) : hn::MulAdd(weight, value, sums[row]);
      }
      ++sources;
      operands += 2 * lanes;
    };
    add_tap(true);
    for (int64_t k = 1; k < taps; ++k) add_tap(false);
#pragma GCC unroll 4
    for (int row = 0; row < kRows; ++row) {
      hn::StoreU(sums[row], d, reinterpret_cast<T*>(to.at(row)) + target);
    }
  }
}

template <class T, int kTaps, int kRows>
HWY_INLINE void BlendLanesOfRows(const BlendTable& table, Patch from, Patch to) {
  RunSteps<T, kTaps, kRows>(table, 0, table.tail_step, from, to);
  if (table.tail_length == 0) return;
  T tails[kRows][2 * hn::MaxLanes(hn::ScalableTag<T>())];
  const Patch buffer = {reinterpret_cast<std::byte*>(tails), sizeof(tails[0])};
  RunSteps<T, kTaps, kRows>(table, table.tail_step, table.steps, from, buffer);
  for (int row = 0; row < kRows; ++row) {
    std::copy_n(tails[row], table.tail_length, reinterpret_cast<T*>(to.at(row)) + table.tail_begin);
  }
}

template <class T, int kTaps>
void BlendLanes(const BlendTable& table, Patch from, Patch to, int64_t rows, int64_t /*run*/) {
  // With one lane, every run fills a vector.
  if constexpr (hn::MaxLanes(hn::ScalableTag<T>()) > 1) {
    int64_t row = 0;
    for (; row + 4 <= rows; row += 4) {
      BlendLanesOfRows<T, kTaps, 4>(table, from.Sub(row, 0), to.Sub(row, 0));
    }
    for (; row < rows; ++row)
      BlendLanesOfRows<T, kTaps, 1>(table, from.Sub(row, 0), to.Sub(row, 0));
  }
}

template <class T>
Blend::Loop LaneLoopFor(int64_t taps) {
  return taps == 2 ? BlendLanes<T, 2> : BlendLanes<T, 0>;
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
