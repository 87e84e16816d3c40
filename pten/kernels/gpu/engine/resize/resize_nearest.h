#pragma once

#include "pten/backends/gpu/gpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/kernels/funcs/nearest.h"

namespace pten::gpu {

// Fills `out`, which is allocated, and whose layout says where the channels of both tensors are.
// `x` may have any strides. `out` is contiguous but for its batch stride.
void ResizeNearest(const GPUContext& ctx, const DenseTensor& x, const funcs::NearestAxes& axes,
                   const DenseTensor& out);

}  // namespace pten::gpu
