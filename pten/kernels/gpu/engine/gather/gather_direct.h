// Any gather: each unit of the result is traced back to x, an axis at a time.
#pragma once

#include <algorithm>
#include <cstdint>

#include "pten/kernels/gpu/engine/divisor.h"
#include "pten/kernels/gpu/engine/gather/gather_view.h"
#include "pten/kernels/gpu/engine/indices.h"
#include "pten/kernels/gpu/engine/launch.h"

namespace pten::gpu {

// The axes of the result, innermost first, with their strides in x.
template <class Index>
struct GatherAxes {
  GatherAxes(const GatherView& x, int64_t index_count) {
    for (int i = 0; i < x.rank; ++i) {
      if (i == x.picked) picked = rank;
      if (i != x.picked && x.axes[i].size == 1) continue;
      sizes[rank] = Divisor<Index>(i == x.picked ? index_count : x.axes[i].size);
      strides[rank++] = static_cast<Index>(x.axes[i].stride);
    }
  }

  Divisor<Index> sizes[kMaxRank + 1];
  Index strides[kMaxRank + 1] = {};
  int rank = 0;
  int picked = 0;
};

// How many units a thread has in flight.
template <class Unit>
inline constexpr int kGatherLoads = sizeof(Unit) < 8 ? 8 : 4;

template <class Unit, class Index>
__global__ void __launch_bounds__(kBlockThreads)
    GatherDirectKernel(const Unit* x, const __grid_constant__ GatherAxes<Index> axes,
                       const Indices indices, Index count, Unit* out) {
  constexpr int kLoads = kGatherLoads<Unit>;
  constexpr Index kTile = kLoads * kBlockThreads;
  if (!indices.AreValid()) return;
  for (const Index tile : BlockRange((count - 1) / kTile + 1)) {
    const Index first = tile * kTile + static_cast<Index>(threadIdx.x);
    Index rest[kLoads];
    Index along[kLoads] = {};
    Index offsets[kLoads] = {};
    // Threads past the end fetch the last unit again, so that the loads need no branch.
    for (int k = 0; k < kLoads; ++k) rest[k] = std::min(first + k * kBlockThreads, count - 1);
#pragma unroll 1
    for (int axis = 0; axis < axes.rank; ++axis) {
      for (int k = 0; k < kLoads; ++k) {
        const auto [quotient, remainder] = axes.sizes[axis].Divide(rest[k]);
        rest[k] = quotient;
        along[k] = remainder;
      }
      if (axis == axes.picked) {
        for (Index& position : along) position = indices.At(position);
      }
      for (int k = 0; k < kLoads; ++k) offsets[k] += along[k] * axes.strides[axis];
    }
    Unit units[kLoads];
    for (int k = 0; k < kLoads; ++k) units[k] = x[offsets[k]];
    for (int k = 0; k < kLoads; ++k) {
      if (first + k * kBlockThreads < count) out[first + k * kBlockThreads] = units[k];
    }
  }
}

inline void GatherDirect(const GPUContext& ctx, const GatherView& x, const Indices& indices,
                         const DenseTensor& out) {
  const int64_t count = out.numel() * ElementSize(out.dtype()) / x.unit;
  const int64_t largest = std::max({count, x.Span(), x.axes[x.picked].size});
  VisitBits(x.unit, [&]<class Unit>(TypeTag<Unit>) {
    WithIndex(ctx, largest, [&]<class Index>(TypeTag<Index>) {
      Launch(ctx, GatherDirectKernel<Unit, Index>, GridFor(ctx, CeilDiv(count, kGatherLoads<Unit>)),
             reinterpret_cast<const Unit*>(x.data), GatherAxes<Index>(x, indices.count), indices,
             count, static_cast<Unit*>(out.data()));
    });
  });
}

}  // namespace pten::gpu
