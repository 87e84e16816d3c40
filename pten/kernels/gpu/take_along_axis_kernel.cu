#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "pten/core/kernel_registry.h"
#include "pten/infermeta/indexing.h"
#include "pten/kernels/gpu/engine/elementwise.h"
#include "pten/kernels/gpu/engine/indices.h"
#include "pten/kernels/gpu/engine/reduce/axis_walk.h"
#include "pten/kernels/index_views.h"
#include "pten/kernels/views.h"

namespace pten::gpu {
namespace {

constexpr int kLoads = 4;  // That a thread has in flight.

// `walk` leads from an element of the result to its line in `arr`, and to its index.
template <class T, class Index>
__global__ void __launch_bounds__(kBlockThreads)
    Take(const std::byte* arr, int64_t axis_stride, const Indices indices,
         const __grid_constant__ AxisWalk<Index, 2> walk, T* out) {
  constexpr Index kTile = kLoads * kBlockThreads;
  if (!indices.AreValid()) return;
  const auto count = static_cast<Index>(walk.size());
  for (const Index tile : BlockRange((count - 1) / kTile + 1)) {
    const Index first = tile * kTile + static_cast<Index>(threadIdx.x);
    T elements[kLoads];
    for (int k = 0; k < kLoads; ++k) {
      const auto [line, position] = walk[std::min(first + k * kBlockThreads, count - 1)];
      elements[k] = *reinterpret_cast<const T*>(arr + line + indices.At(position) * axis_stride);
    }
    for (int k = 0; k < kLoads; ++k) {
      if (first + k * kBlockThreads < count) out[first + k * kBlockThreads] = elements[k];
    }
  }
}

template <class Context>
void TakeAlongAxisKernel(const Context& ctx, const DenseTensor& arr, const DenseTensor& indices,
                         int axis, bool /*broadcast*/, DenseTensor* out) {
  const int along = NormalizeAxis(axis, arr.dims().size());
  const DenseTensor distinct = DistinctIndices(ctx, indices, along);
  ctx.Alloc(out);
  WithCheckedIndices(ctx, distinct, arr.dims(), along, [&](const Indices& checked) {
    if (out->numel() == 0 || arr.numel() == 0) return;
    const MetaTensor positions(DataType::UINT8, distinct.dims());  // A byte is then an element.
    WithIndex(ctx, out->numel(), [&]<class Index>(TypeTag<Index>) {
      AxisWalk<Index, 2> walk;
      for (const WalkAxis& next : TakeAxes(arr.meta(), positions, along, out->meta())) {
        walk.Append(next.size, {next.strides[1], next.strides[2]});
      }
      VisitElementBits(arr.dtype(), [&]<class T>(TypeTag<T>) {
        Launch(ctx, Take<T, Index>, GridFor(ctx, CeilDiv(out->numel(), kLoads)),
               arr.unchecked_data(), ByteStride(arr, along), checked, walk, out->data());
      });
    });
  });
}

}  // namespace
}  // namespace pten::gpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(take_along_axis, GPU, ALL_LAYOUT,
                                  pten::gpu::TakeAlongAxisKernel) {
  pten::AcceptIndexedOperands(kernel);
}
