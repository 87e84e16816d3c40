// Weighted sums along an axis whose every index stands for a run of adjacent elements, so that a
// tap is a plain load: to[row][j] = the sum over output j's taps of weight * from[row][source].
#pragma once

#include <cstdint>

#include "pten/backends/cpu/simd_target.h"
#include "pten/core/data_type.h"
#include "pten/kernels/cpu/engine/resize/lookahead.h"
#include "pten/kernels/cpu/engine/resize/pass.h"
#include "pten/kernels/cpu/engine/tiles.h"

namespace pten::cpu {

struct Runs {
  Patch from;
  Patch to;
  int64_t rows = 1;
  int64_t length = 1;  // The elements in each column of the patches.
  Lookahead ahead = {};
};

template <class T>
using BlendRuns = void (*)(const TapTable<T>&, const Runs&);

// One dtype is `T`, and the other is blended as `T`. `may_stream` allows stores that bypass the
// cache, which the caller must flush.
template <class T>
BlendRuns<T> BlendRunsFor(SimdTarget target, DataType from, DataType to, bool may_stream = false);

}  // namespace pten::cpu
