// Indices that come from a tensor, for kernels that must do nothing if one is out of range:
//
//   WithCheckedIndices(ctx, index, x.dims(), axis, [&](const Indices& indices) {
//     Launch(ctx, Kernel, grid, indices, ...);  // It begins: if (!indices.AreValid()) return;
//   });
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "pten/backends/gpu/gpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/core/function_ref.h"

namespace pten::gpu {

// A copy on the device, in which none is negative. It has 64 bits only if the axis needs them.
struct Indices {
  using Position = unsigned long long;  // NOLINT(google-runtime-int): what atomicMin takes.
  static constexpr Position kNone = ~Position{0};

  __device__ bool AreValid() const { return first_bad == nullptr || __ldg(first_bad) == kNone; }

  // `Index` holds the size of the axis.
  template <class Index>
  __device__ Index At(Index position) const {
    if constexpr (sizeof(Index) > sizeof(int32_t)) {
      if (is_wide) return __ldg(static_cast<const int64_t*>(data) + position);
    }
    return __ldg(static_cast<const int32_t*>(data) + position);
  }

  // Those of a contiguous tensor that needs no check, of the dtype that IndexTypeFor gives.
  static Indices In(const DenseTensor& tensor) {
    return {tensor.data(), tensor.dtype() == DataType::INT64, tensor.numel(), nullptr};
  }

  const void* data;
  bool is_wide;
  int64_t count;
  const Position* first_bad;  // Null if the host has checked them.
};

DataType IndexTypeFor(const GPUContext& ctx, int64_t axis_size);

// Calls `queue`, and throws OutOfRange for the first element of `index` that is not an index of
// axis `axis` in `shape`. `index` is a contiguous int32 or int64 tensor.
//
// One in host memory is checked at once. One on the device is checked there, and the host waits for
// that check, but not for the kernels that `queue` has put behind it.
void WithCheckedIndices(const GPUContext& ctx, const DenseTensor& index, const DDim& shape,
                        int axis, FunctionRef<void(const Indices&)> queue);

// The same check, for work that cannot be queued behind it. Returns the copy, in the shape of
// `index`.
DenseTensor CheckedIndices(const GPUContext& ctx, const DenseTensor& index, const DDim& shape,
                           int axis);

}  // namespace pten::gpu
