// The two passes of a normalisation: summing deviations, and applying an affine map. Each comes for
// a run of elements that share their parameters, and for rows whose columns each have their own.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pten/backends/cpu/simd_target.h"
#include "pten/core/data_type.h"
#include "pten/kernels/cpu/engine/tiles.h"
#include "pten/kernels/funcs/moments.h"

namespace pten::cpu {

// A weight and a bias for each channel. Null stands for ones and for zeros.
template <class F>
struct ChannelParameters {
  const F* weight = nullptr;
  const F* bias = nullptr;

  ChannelParameters From(int64_t channel) const {
    return {weight != nullptr ? weight + channel : nullptr,
            bias != nullptr ? bias + channel : nullptr};
  }

  funcs::Affine<F> After(const funcs::Affine<F>& map, int64_t channel) const {
    return map.Then(weight != nullptr ? weight[channel] : 1, bias != nullptr ? bias[channel] : 0);
  }
};

// An affine map for each column, as arrays.
template <class F>
struct ColumnMaps {
  F* pivot;
  F* scale;
  F* shift;
};

// A run of one group with channels first, and how to map it.
template <class F>
struct PlaneRun {
  std::byte* x;
  std::byte* y;
  int64_t count;
  int64_t pixels;       // Of a channel.
  int64_t first_pixel;  // Where in its channel the run begins.
  funcs::Affine<F> map;
  ChannelParameters<F> parameters;  // From that channel on.
};

// A PlaneRun that holds part of a channel has at least this many elements, and so has the channel.
inline constexpr int64_t kLongPlane = 2 * kMaxLanes;

// A chain of additions in `F` has at most this many links, which bounds its rounding error.
inline constexpr int64_t kMaxChain = 32;

// Rows are taken this many at a time, to share the loads and stores of what belongs to a column.
inline constexpr int64_t kBandRows = 8;

// `F` is the compute type. `y` may be `x`, and an element's result does not depend on where in a
// call it lies. `may_stream` allows stores that bypass the cache, which the caller must fence.
template <class F>
struct NormalizeLoops {
  funcs::Deviations (*sum_run)(const std::byte* x, int64_t count, F pivot);

  // Adds to `sums` and `squares`, a band at a time.
  void (*sum_columns)(Patch x, Extent extent, const F* pivots, F* sums, F* squares);

  // Rows are channels.
  void (*map_rows)(Patch x, Patch y, Extent extent, funcs::Affine<F> map,
                   ChannelParameters<F> parameters, bool may_stream);

  // Unless `next` is null, the same loop computes sum_run(next, run.count, next_pivot).
  funcs::Deviations (*map_planes)(const PlaneRun<F>& run, const std::byte* next, F next_pivot,
                                  bool may_stream);

  // Rows have no gaps between them.
  void (*map_columns)(const std::byte* x, std::byte* y, Extent extent, ColumnMaps<F> maps,
                      bool may_stream);

  // Slow, for data whose squares do not fit in `F`.
  funcs::Deviations (*sum_in_doubles)(Patch x, Extent extent, F pivot);
};

// `F` must be the compute type of `dtype`.
template <class F>
NormalizeLoops<F> NormalizeLoopsFor(SimdTarget target, DataType dtype);
template <>
NormalizeLoops<float> NormalizeLoopsFor(SimdTarget target, DataType dtype);
template <>
NormalizeLoops<double> NormalizeLoopsFor(SimdTarget target, DataType dtype);

}  // namespace pten::cpu
