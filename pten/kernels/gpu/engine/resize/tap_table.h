// The taps of an axis, listed on the device. Coordinates and weights take float64 and many
// instructions, so they are computed once for each index, and not for each element.
#pragma once

#include <cuda_runtime.h>

#include <array>
#include <cstdint>
#include <span>

#include "pten/backends/gpu/gpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/kernels/funcs/taps.h"
#include "pten/kernels/scratch.h"

namespace pten::gpu {

// The resizing of one axis.
struct Pass {
  int axis = 0;
  funcs::TapAxis taps;
  int64_t first = 0;  // It gives the outputs [first, first + count).
  int64_t count = 0;
  int64_t width = 0;  // Taps of each output. A window with fewer repeats its last.

  // With several, output j * pieces + p sums the taps p, p + pieces... of window j, so that
  // neighbouring threads read neighbouring pixels. `totals` is then from SumWeights.
  int64_t pieces = 1;
  const double* totals = nullptr;
};

// The offset counts elements.
template <class Index, class Weight>
struct alignas(2 * sizeof(Weight)) Tap {
  Index offset;
  Weight weight;
};

using NarrowTap = Tap<int32_t, float>;
using WideTap = Tap<int64_t, double>;

template <class Entry>
struct TapTable {
  using Index = decltype(Entry::offset);

  __device__ Entry At(Index output, int tap) const { return entries[tap * outputs + output]; }

  const Entry* entries;
  Index outputs;
  int width;
};

inline constexpr size_t kMaxTables = 3;

template <class Entry>
struct TapTables : std::array<TapTable<Entry>, kMaxTables> {
  Scratch<Entry> memory;
};

// A table for each pass, which reads a tensor that has the stride `strides[i]` on its axis.
template <class Entry>
TapTables<Entry> ListTaps(const GPUContext& ctx, std::span<const Pass> passes, const DDim& strides);

// The sum of the weights of each window, or nothing if that is just the number of its pixels.
Scratch<double> SumWeights(const GPUContext& ctx, const funcs::TapAxis& axis);

}  // namespace pten::gpu
