// The strided copy. It knows the size of an element, and not its dtype.
#pragma once

#include "pten/backends/gpu/gpu_context.h"
#include "pten/core/dense_tensor.h"

namespace pten::gpu {

struct Walk;

// Copies `from`, broadcast, into `to`. They have one dtype, and do not partly overlap.
void Copy(const GPUContext& ctx, const DenseTensor& from, const DenseTensor& to);

// The same from the input of `walk` to its output.
void Copy(const GPUContext& ctx, const Walk& walk, DataType dtype);

// A contiguous copy.
inline DenseTensor Packed(const GPUContext& ctx, const DenseTensor& tensor) {
  DenseTensor packed(ctx.allocator(), {tensor.dtype(), tensor.dims()});
  Copy(ctx, tensor, packed);
  return packed;
}

}  // namespace pten::gpu
